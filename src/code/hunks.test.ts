import { expect, test } from "vitest";
import { parseHunks } from "./hunks";

test("each line of a diff has its number in the file it belongs to", () => {
  const lines = parseHunks("@@ -4,2 +4,2 @@\n same\n--- old\n+++ new\n@@ -20 +21 @@\n+far\n");
  expect(lines.map(({ kind, number, text }) => `${kind} ${number} ${text}`)).toEqual([
    "same 4 same",
    "removed 5 -- old",
    "added 5 ++ new",
    "note null ⋯",
    "added 21 far",
  ]);
});
