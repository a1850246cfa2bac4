import { tick } from "svelte";
import type { FoundText, RowId } from "../api";
import { occurrences } from "../search/matching";
import type { Item } from "../transcript/items";
import type { Transcript } from "../transcript/transcript.svelte";

/** A match is in view when it is this far inside the transcript, clear of the Find bar. */
const MARGIN = 70;
const MOST_FRAMES = 600;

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
  /** The current match: an item, and the how-manieth in it. */
  #current: { key: string; nth: number } | null = null;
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
    const current = (this.#current = this.#locate(items(), match.nth));
    if (!this.#inView(this.#currentRange())) transcript.goTo({ key: current.key, offset: 2 * MARGIN });
    if (!(await nextFrame())) return false;

    const isDrawn = () => this.#currentRanges().length > current.nth;
    if (!isDrawn() && row.body.type !== "assistant" && !transcript.isExpanded(row)) {
      transcript.toggle(row);
      if (!(await nextFrame())) return false;
    }
    const exact = isDrawn();
    // A long result or diff draws only the lines near its own scroll position.
    for (const box of this.#currentElement()?.querySelectorAll(".scroller") ?? []) {
      if (!this.#currentRange()) box.scrollTop = 0;
      while ((await nextFrame()) && !this.#currentRange() && box.scrollTop + box.clientHeight < box.scrollHeight - 1) {
        box.scrollTop += box.clientHeight + 1000;
      }
    }
    if (reveal !== this.#reveals) return false;
    this.#scrollTo(this.#currentRange());
    this.paint();
    return exact;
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

  #currentRanges(): Range[] {
    const element = this.#currentElement();
    return element ? rangesIn(element, this.#text) : [];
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
