import { tick } from "svelte";
import type { FoundText, RowId } from "../api";
import { occurrences } from "../search/matching";
import type { Item } from "../transcript/items";
import type { Transcript } from "../transcript/transcript.svelte";
import { lineBoxes } from "./boxes";

/** A match is in view when it is this far inside the transcript, clear of the Find bar. */
const MARGIN = 70;
const MOST_FRAMES = 600;

/** The current match: its item, perhaps a run of lines in that, and how many matches come before it there. */
interface Current {
  key: string;
  run?: { box: Element; index: number };
  nth: number;
}

/** Where the text is drawn in an element. A match can span several nodes, as in highlighted code. */
function rangesIn(element: Element, text: string): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let drawn = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest(".visually-hidden, .divider, .number, .facts, dialog")) continue;
    nodes.push({ node, start: drawn.length });
    drawn += node.nodeValue;
  }
  return occurrences(drawn, text).map(([start, end]) => {
    const first = nodes.findLast((part) => part.start <= start)!;
    const last = nodes.findLast((part) => part.start < end) ?? first;
    const range = new Range();
    range.setStart(first.node, start - first.start);
    range.setEnd(last.node, end - last.start);
    return range;
  });
}

/** Marks matches in what a transcript has drawn, without touching its elements, and brings one into view. */
export class Highlighter {
  #text = "";
  #rows = new Set<RowId>();
  #current: Current | null = null;
  #reveals = 0;

  constructor(
    readonly transcript: Transcript,
    readonly region: Element,
  ) {}

  mark(text: string, matches: FoundText[]) {
    [this.#text, this.#rows] = [text, new Set(matches.map(({ row }) => row))];
    this.paint();
  }

  paint() {
    const rows = [...this.region.querySelectorAll<HTMLElement>("[data-row]")];
    const matching = rows.filter((row) => this.#rows.has(Number(row.dataset.row)));
    const current = this.#currentRange();
    CSS.highlights.set("match", new Highlight(...matching.flatMap((row) => rangesIn(row, this.#text))));
    CSS.highlights.set("current-match", Object.assign(new Highlight(...(current ? [current] : [])), { priority: 1 }));
  }

  clear() {
    this.#reveals++;
    CSS.highlights.delete("match");
    CSS.highlights.delete("current-match");
  }

  /** Reads the match's page, opens what hides it and scrolls to it. Says whether that very match is drawn. */
  async reveal(match: FoundText): Promise<boolean> {
    const { transcript } = this;
    const reveal = ++this.#reveals;
    let frames = 0;
    const nextFrame = async () => {
      await tick();
      await new Promise(requestAnimationFrame);
      return reveal === this.#reveals && frames++ < MOST_FRAMES;
    };
    const items = () => transcript.items.filter(({ row }) => row.id === match.row);

    if (items().length === 0) transcript.jumpTo(match.row, match.fold);
    while (items().length === 0) if (!(await nextFrame())) return false;
    const { row } = items()[0]!;
    if (row.body.type === "thought" && !transcript.isExpanded(row)) transcript.toggle(row);
    const current = this.#locate(items(), match.nth);
    this.#enterBox(current);
    if (!this.#inView(this.#currentRange())) transcript.goTo({ key: current.key, offset: 2 * MARGIN });
    if (!(await nextFrame())) return false;

    if (!this.#enterBox(current) && row.body.type !== "assistant" && !transcript.isExpanded(row)) {
      transcript.toggle(row);
      if (!(await nextFrame())) return false;
      this.#enterBox(current);
    }
    await nextFrame();
    if (reveal !== this.#reveals) return false;
    this.#scrollTo(this.#currentRange());
    this.paint();
    return this.#currentRanges().length > (this.#current?.nth ?? 0);
  }

  /** A long result or diff draws only some of its lines. Shows those with the match, and says whether the item has it. */
  #enterBox({ key, nth }: Current): boolean {
    this.#current = { key, nth };
    const loose = this.#currentRanges();
    let boxed = 0;
    for (const box of this.#boxes()) {
      const before = loose.filter((range) => range.comparePoint(box, 0) > 0).length;
      if (nth < boxed + before) break;
      for (const [index, text] of lineBoxes.get(box)!.runs().entries()) {
        const count = occurrences(text, this.#text).length;
        if (nth < boxed + before + count) {
          this.#current = { key, nth: nth - boxed - before, run: { box, index } };
          if (this.#currentRanges().length === 0) lineBoxes.get(box)!.show(index);
          return true;
        }
        boxed += count;
      }
    }
    this.#current = { key, nth: nth - boxed };
    return nth - boxed < loose.length;
  }

  /** Markdown is drawn in pieces, each an item of its own. */
  #locate(items: Item[], nth: number) {
    const pieces = items.filter((item) => item.markdown);
    for (const { key, markdown } of pieces) {
      const count = occurrences(markdown!.pieces[markdown!.index]!.text, this.#text).length;
      if (nth < count) return { key, nth };
      nth -= count;
    }
    return { key: items[0]!.key, nth };
  }

  #currentElement() {
    return this.#current && this.region.querySelector(`[data-key="${this.#current.key}"] > [data-row]`);
  }

  #boxes(): Element[] {
    return [...(this.#currentElement()?.querySelectorAll(".lines") ?? [])].filter((box) => lineBoxes.has(box));
  }

  #currentRanges(): Range[] {
    const run = this.#current?.run;
    const element = run ? run.box.querySelector(`[data-key="${run.index}"]`) : this.#currentElement();
    const boxes = run ? [] : this.#boxes();
    const ranges = element ? rangesIn(element, this.#text) : [];
    return ranges.filter((range) => !boxes.some((box) => box.contains(range.startContainer)));
  }

  #currentRange(): Range | undefined {
    const ranges = this.#currentRanges();
    return ranges[this.#current?.nth ?? 0] ?? ranges.at(-1);
  }

  #inView(range: Range | undefined): boolean {
    const [place, view] = [range?.getBoundingClientRect(), this.region.getBoundingClientRect()];
    return place !== undefined && place.top >= view.top + MARGIN && place.bottom <= view.bottom - MARGIN;
  }

  #scrollTo(range: Range | undefined) {
    for (
      let box = range?.startContainer.parentElement;
      range && box && this.region.contains(box);
      box = box.parentElement
    ) {
      const [place, view] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
      const shown = box === this.region ? this.#inView(range) : place.top >= view.top && place.bottom <= view.bottom;
      if (!shown) box.scrollTop += place.top - view.top - view.height / 3;
      if (place.left < view.left || place.right > view.right) box.scrollLeft += place.left - view.left - view.width / 3;
    }
  }
}
