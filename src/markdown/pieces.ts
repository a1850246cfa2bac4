/**
 * Cuts a Markdown message into pieces that can each be drawn alone, without lexing it. Only the pieces near the screen
 * are ever lexed, and an append looks at the last piece alone.
 */

export type Piece =
  | { type: "prose"; text: string }
  /** Part of a top-level fence. `first` and `last` say whether it begins and ends here. */
  | { type: "code"; text: string; language: string; first: boolean; last: boolean };

/** Prose longer than this ends at the next break between blocks. */
const WANTED_CHARS = 1500;
/** No finished piece is longer than this, whatever it holds. */
const MOST_CHARS = 6000;
const MOST_CODE_LINES = 80;

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const CONTINUES_BLOCK = /^(\s|[-*+]\s|\d+[.)]\s)/;
const TABLE_RULE = /^(?=.*\|)[\s|:]*-[\s|:-]*$/;

interface Fence {
  marks: string;
  language: string;
}

/** What the text after a cut is in the middle of. */
type Context = { type: "prose"; reopen: string } | { type: "code"; fence: Fence; first: boolean };

interface Cut {
  piece: Piece | null;
  length: number;
  next: Context;
}

const PROSE: Context = { type: "prose", reopen: "" };

function closes(line: string, marks: string, mostIndent: number): boolean {
  const found = /^( *)(`{3,}|~{3,})\s*$/.exec(line);
  return found !== null && found[1]!.length <= mostIndent && found[2]!.startsWith(marks);
}

/** Lines with their offsets. One that is too long for a piece comes in parts, split at a space if it has one. */
function* linesOf(text: string) {
  for (let start = 0; start < text.length;) {
    const window = text.slice(start, start + MOST_CHARS);
    let length = window.indexOf("\n") + 1;
    const whole = length > 0;
    const overlong = !whole && window.length === MOST_CHARS;
    if (overlong) length = window.lastIndexOf(" ") + 1 || MOST_CHARS - (/[\ud800-\udbff]$/.test(window) ? 1 : 0);
    else if (!whole) length = window.length;
    yield { line: window.slice(0, length), start, end: start + length, whole, overlong };
    start += length;
  }
}

function codePiece(text: string, context: Context & { type: "code" }, last: boolean): Piece {
  return { type: "code", text, language: context.fence.language, first: context.first, last };
}

function cutCode(text: string, context: Context & { type: "code" }): Cut | null {
  let count = 0;
  for (const { line, start, end, whole, overlong } of linesOf(text)) {
    if (!whole && !overlong) break;
    if (closes(line, context.fence.marks, 3)) {
      return { piece: codePiece(text.slice(0, start), context, true), length: end, next: PROSE };
    }
    if (count++ === MOST_CODE_LINES || (start > 0 && end > MOST_CHARS)) {
      const piece = codePiece(text.slice(0, start), context, false);
      return { piece, length: start, next: { ...context, first: false } };
    }
  }
  return null;
}

function cutProse(text: string, reopened: string): Cut | null {
  const cut = (length: number, next: Context, skip = 0): Cut => {
    const own = text.slice(0, length);
    return { piece: own.trim() ? { type: "prose", text: reopened + own } : null, length: length + skip, next };
  };
  // The lines that the next piece must repeat if a table or an indented fence is cut in two.
  let reopen = reopened;
  let nested = FENCE.exec(reopened)?.[2];
  let previous = "";
  for (const { line, start, end, whole, overlong } of linesOf(text)) {
    if (!whole && !overlong) break;
    if (start > 0 && end > MOST_CHARS) return cut(start, { type: "prose", reopen });
    const fence = whole ? FENCE.exec(line) : null;
    if (nested) {
      if (closes(line, nested, Infinity)) [nested, reopen] = [undefined, ""];
    } else if (fence?.[1] === "") {
      return cut(start, { type: "code", fence: { marks: fence[2]!, language: fence[3]! }, first: true }, line.length);
    } else if (fence) [nested, reopen] = [fence[2], line.trimStart()];
    else if (start >= WANTED_CHARS && !previous.trim() && !CONTINUES_BLOCK.test(line)) return cut(start, PROSE);
    else if (!line.trim()) reopen = "";
    else if (previous.includes("|") && line.length < 1000 && TABLE_RULE.test(line)) reopen = previous + line;
    previous = line;
  }
  return null;
}

export class Pieces {
  readonly #finished: Piece[] = [];
  #context = PROSE;
  #tail = "";

  constructor(text: string) {
    this.append(text);
  }

  append(text: string) {
    this.#tail += text;
    for (let cut; (cut = this.#cut());) {
      if (cut.piece) this.#finished.push(cut.piece);
      this.#tail = this.#tail.slice(cut.length);
      this.#context = cut.next;
    }
  }

  #cut(): Cut | null {
    const context = this.#context;
    return context.type === "code" ? cutCode(this.#tail, context) : cutProse(this.#tail, context.reopen);
  }

  /** A finished piece is the same object every time. */
  list(): Piece[] {
    const context = this.#context;
    if (context.type === "code") {
      // A message may end on its closing fence, with no line break after it.
      const lastLine = this.#tail.lastIndexOf("\n") + 1;
      const closed = closes(this.#tail.slice(lastLine), context.fence.marks, 3);
      return [...this.#finished, codePiece(closed ? this.#tail.slice(0, lastLine) : this.#tail, context, true)];
    }
    return this.#tail.trim()
      ? [...this.#finished, { type: "prose", text: context.reopen + this.#tail }]
      : [...this.#finished];
  }
}

/** The whole of the fence that begins at `pieces[index]`. */
export function fenceText(pieces: Piece[], index: number): string {
  let text = "";
  for (const piece of pieces.slice(index)) {
    text += piece.text;
    if (piece.type !== "code" || piece.last) break;
  }
  return text;
}
