/** A box that draws only some of its lines, as Find sees it: the text of each run of lines, and a way to show one. */
export interface LineBox {
  runs(): string[];
  show(run: number): void;
}

export const lineBoxes = new WeakMap<Element, LineBox>();
