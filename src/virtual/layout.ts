/** Where the reader is: at an edge, or with the top of one item `offset` pixels below the top of the view. */
export type Place = "start" | "end" | { key: string; offset: number };

/** The positions of a list's items, measured where they have been drawn and estimated elsewhere. */
export class Layout {
  readonly #tops: number[] = [];
  readonly height: number;

  constructor(
    readonly keys: readonly string[],
    heightOf: (index: number) => number,
    inset = 0,
  ) {
    let top = inset;
    for (let index = 0; index < keys.length; index++) {
      this.#tops.push(top);
      top += heightOf(index);
    }
    this.#tops.push(top);
    this.height = top + inset;
  }

  /** One past the last item gives that item's bottom. */
  top(index: number): number {
    return this.#tops[index] ?? 0;
  }

  /** The item that covers `y`, or the nearest. */
  indexAt(y: number): number {
    let low = 0;
    let high = this.keys.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.top(middle) <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Prefers an item that begins in view: one cut off by the top edge may grow, and would push the rest down. */
  placeAt(scrollTop: number, viewHeight: number): Place {
    let index = this.indexAt(scrollTop);
    const nextIsInView = index + 1 < this.keys.length && this.top(index + 1) < scrollTop + viewHeight / 2;
    if (this.top(index) < scrollTop && nextIsInView) index++;
    const key = this.keys[index];
    return key === undefined ? "start" : { key, offset: this.top(index) - scrollTop };
  }

  scrollTopFor(place: Place, viewHeight: number): number {
    const furthest = Math.max(0, this.height - viewHeight);
    if (place === "start") return 0;
    if (place === "end") return furthest;
    return Math.max(0, Math.min(furthest, this.top(this.keys.indexOf(place.key)) - place.offset));
  }

  /** The same place in this layout. If its item has gone, a neighbour from `before` stands in. */
  carry(place: Place, before: Layout): Place {
    if (typeof place === "string" || this.keys.includes(place.key)) return place;
    const kept = new Set(this.keys);
    const was = before.keys.indexOf(place.key);
    const next = before.keys.findIndex((key, index) => index > was && kept.has(key));
    const key = before.keys[next] ?? before.keys.findLast((other) => kept.has(other));
    return key === undefined ? "start" : { key, offset: place.offset };
  }
}
