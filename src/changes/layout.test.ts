import { expect, test } from "vitest";
import { parseHunks } from "../code/hunks";
import { sideBySide } from "./layout";

test("a split diff pairs removed lines with added ones, and numbers each side as its own file", () => {
  const rows = sideBySide(parseHunks("@@ -1,4 +1,4 @@\n-a\n-b\n+A\n same\n-c\n\\ No newline\n+C\n+D\n"));
  expect(rows.map((row) => row.map((cell) => cell && `${cell.number}${cell.text}`))).toEqual([
    ["1a", "1A"],
    ["2b", null],
    ["3same", "2same"],
    ["4c", "3C"],
    [null, "4D"],
  ]);
});
