import { expect, test } from "vitest";
import { mergeOutput, outputText } from "./lines";

const line = (position: number, text: string, more = {}) => ({ position, spans: [{ text }], ...more });

test("a redrawn line replaces the one that was held", () => {
  const read = { lines: [line(2, "100%"), line(12, "done")], next: 2, start: 0, live: true };
  expect(outputText(mergeOutput([line(0, "a"), line(2, "10%")], 2, read))).toBe("a\n100%\ndone\n");
});

test("output that the agent replaced is dropped", () => {
  const read = { lines: [line(9, "new")], next: 9, start: 9, live: true };
  expect(outputText(mergeOutput([line(0, "old")], 4, read))).toBe("new\n");
});

test("copied output joins a split line and says what is missing", () => {
  const lines = [line(0, "lo", { open: true }), line(2, "ng"), line(2005, "end", { omitted: 2000 })];
  expect(outputText(lines)).toBe("long\n[2 kB left out]\nend\n");
});
