import { expect, test } from "vitest";
import { ImeGuard } from "./ime";

const enter = (timeStamp: number, isComposing = false) => ({ key: "Enter", keyCode: 13, isComposing, timeStamp });

test("the confirming Enter is the input method's when it comes before the composition ends", () => {
  const ime = new ImeGuard();
  expect(ime.takes(enter(0, true))).toBe(true);
  ime.compositionEnded({ timeStamp: 1 });
  expect(ime.takes(enter(2))).toBe(false);
});

test("the confirming Enter is the input method's when it comes after", () => {
  const ime = new ImeGuard();
  ime.compositionEnded({ timeStamp: 0 });
  expect(ime.takes(enter(1))).toBe(true);
  expect(ime.takes(enter(2))).toBe(false);
});

test("an Enter after text confirmed with the mouse is the user's", () => {
  const ime = new ImeGuard();
  ime.compositionEnded({ timeStamp: 0 });
  expect(ime.takes(enter(600))).toBe(false);
});
