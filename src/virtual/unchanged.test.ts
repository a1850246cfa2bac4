import { expect, test } from "vitest";
import { keepingUnchanged } from "./unchanged";

test("a version keeps its own content, and the last one's objects where they are equal", () => {
  const steady = keepingUnchanged<object[]>();
  const first = steady([{ cells: ["a"] }, { cells: ["b"] }, { gone: undefined }, { cells: [] }]);
  const next = [{ cells: ["a"] }, { cells: ["b", "c"] }, { other: undefined }, { cells: {} }, { cells: ["d"] }];
  const second = steady(structuredClone(next));
  expect(second).toStrictEqual(next);
  expect(second[0]).toBe(first[0]);
  expect(first[1]).toEqual({ cells: ["b"] });
  expect(steady(structuredClone(next))).toBe(second);
  expect(steady(next.slice(0, 2))).toEqual(next.slice(0, 2));
});
