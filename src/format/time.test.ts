import { expect, test } from "vitest";
import { ticking } from "./time";

test("a running clock counts seconds for its first minute, and whole minutes from then on", () => {
  expect([59_999, 60_000, 179_999, 3_725_000].map(ticking)).toEqual(["59s", "1m", "2m", "1h 02m"]);
});
