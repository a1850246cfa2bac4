import { expect, test } from "vitest";
import type { Row } from "../api";
import { RowWindow } from "./window";

const row = (id: number, fold: number | null = null): Row => ({
  id,
  fold,
  helper: null,
  turn: 1,
  origin: null,
  divider: null,
  createdAt: 0,
  text: `Row ${id}`,
  body: { type: "assistant" },
});
const ids = (window: RowWindow) => window.rows.map(({ id }) => id);

function windowOf(rows: Row[], hasNewer = false) {
  const window = new RowWindow();
  window.addPage({ type: "end" }, { rows, hasOlder: true, hasNewer });
  return window;
}

test("an older page joins the rows without changing what is known of the end", () => {
  const window = windowOf([row(5), row(6)]);
  window.addPage({ type: "before", row: 5 }, { rows: [row(1), row(3)], hasOlder: false, hasNewer: true });
  expect([ids(window), window.hasOlder, window.hasNewer]).toEqual([[1, 3, 5, 6], false, false]);
});

test("a new row is left out while the rows before it are not loaded", () => {
  const window = windowOf([row(1)], true);
  window.apply({ type: "row-added", row: row(9) });
  expect(ids(window)).toEqual([1]);
});

test("folded rows leave, and come back in order when their fold is opened", () => {
  const window = windowOf([row(1), row(2), row(3), row(4)]);
  window.apply({ type: "rows-folded", fold: 1, rows: [2, 3] });
  expect(ids(window)).toEqual([1, 4]);
  window.openFolds.add(1);
  window.addPage({ type: "after", row: 1 }, { rows: [row(2, 1), row(3, 1), row(4)], hasOlder: true, hasNewer: false });
  expect(ids(window)).toEqual([1, 2, 3, 4]);
});

test("appended text reaches the row and its pieces", () => {
  const window = windowOf([row(1)]);
  window.piecesOf(window.rows[0]!);
  window.apply({ type: "row-appended", id: 1, helper: null, text: " grows" });
  expect(window.rows[0]?.text).toBe("Row 1 grows");
  expect(window.piecesOf(window.rows[0]!)).toEqual([{ type: "prose", text: "Row 1 grows" }]);
});

test("only the rows around the reader are kept", () => {
  const window = windowOf(Array.from({ length: 5000 }, (_, id) => row(id)));
  window.trim(1000);
  expect([ids(window)[0], ids(window).at(-1), window.hasNewer]).toEqual([800, 1199, true]);
});

test("huge rows are let go long before there are many, but for those that the view needs", () => {
  const huge = (id: number): Row => ({ ...row(id), body: { type: "unknown", json: "x".repeat(3_000_000) } });
  const window = windowOf(Array.from({ length: 20 }, (_, id) => huge(id)));
  expect(window.trim(null, 8)).toBe(true);
  expect(ids(window)).toEqual([10, 11, 12, 13, 14, 15, 16, 17, 18, 19]);
  expect(window.trim(null, 8)).toBe(false);
  window.trim(15);
  expect([ids(window), window.hasNewer]).toEqual([[13, 14, 15, 16], true]);
});
