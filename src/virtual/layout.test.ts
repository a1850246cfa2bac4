import { expect, test } from "vitest";
import { Layout } from "./layout";

const layout = (keys: string) => new Layout([...keys], () => 100);

test("a place stays on its item when items are added above", () => {
  const place = layout("cdefgh").placeAt(130, 300);
  expect(place).toEqual({ key: "e", offset: 70 });
  expect(layout("abcdefgh").scrollTopFor(place, 300)).toBe(330);
});

test("a place whose item has gone moves to the next that is left", () => {
  expect(layout("aef").carry({ key: "c", offset: 5 }, layout("abcdef"))).toEqual({ key: "e", offset: 5 });
});

test("an empty list has nowhere to scroll", () => {
  expect(layout("").scrollTopFor("end", 300)).toBe(0);
  expect(layout("").placeAt(0, 300)).toBe("start");
});
