import { expect, test } from "vitest";
import { lex } from "./lex";
import { fenceText, Pieces } from "./pieces";

const cut = (text: string) => new Pieces(text).list();
const numbered = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

test("a fence is its own piece, between the prose around it", () => {
  expect(cut("Before\n```rust\nlet a;\n\n~~~\n```\nAfter")).toEqual([
    { type: "prose", text: "Before\n" },
    { type: "code", text: "let a;\n\n~~~\n", language: "rust", first: true, last: true },
    { type: "prose", text: "After" },
  ]);
});

test("a message may end on its closing fence, or before it", () => {
  expect(cut("```\na\n```")[0]?.text).toBe("a\n");
  expect(cut("````\na\n```\nb")[0]?.text).toBe("a\n```\nb");
});

test("a fence inside a list stays in the list", () => {
  expect(cut("1. Run\n\n   ```sh\n   make\n   ```\n2. Done\n")).toHaveLength(1);
});

test("a fence of 50,000 lines comes in small parts that add up to it", () => {
  const code = numbered(50_000, (index) => `line ${index}`);
  const pieces = cut(`\`\`\`\n${code}\`\`\`\nEnd`);
  expect(Math.max(...pieces.map(({ text }) => text.length))).toBeLessThan(1000);
  expect(fenceText(pieces, 0)).toBe(code);
});

test("one endless line is cut without losing a character or splitting one", () => {
  const text = `a${"😀".repeat(50_000)}`;
  const pieces = cut(text).map((piece) => piece.text);
  expect(pieces.join("")).toBe(text);
  expect(pieces.some((piece) => piece.length > 12_000 || /\p{Surrogate}/u.test(piece))).toBe(false);
});

test("each part of a long table is a table", () => {
  const pieces = cut(`| a | b |\n| - | - |\n${numbered(3000, (index) => `| ${index} | x |`)}`);
  expect(pieces.length).toBeGreaterThan(3);
  const rows = pieces.flatMap(({ text }) => lex(text).flatMap((token) => (token.type === "table" ? token.rows : [])));
  expect(rows).toHaveLength(3000);
});

test("the pieces are the same however the text was streamed", () => {
  const section = (index: number) =>
    `## Part ${index}\n\n${"word ".repeat(index * 90)}\n\n\`\`\`js\n${"x;\n".repeat(index * 9)}\`\`\``;
  const text = numbered(20, section);
  for (const size of [3, 17, 1000]) {
    const streamed = new Pieces("");
    for (let at = 0; at < text.length; at += size) streamed.append(text.slice(at, at + size));
    expect(streamed.list()).toEqual(cut(text));
  }
});

test("an append leaves the finished pieces untouched", () => {
  const pieces = new Pieces(numbered(1000, (index) => `Paragraph ${index}.\n`) + "Last");
  const before = pieces.list();
  pieces.append(" word");
  expect(pieces.list().filter((piece) => !before.includes(piece))).toHaveLength(1);
});
