import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect, test } from "@playwright/test";

const ROOT = resolve(import.meta.dirname, "../..");
const read = (path: string) => readFileSync(resolve(ROOT, path), "utf8");
const filesIn = (folder: string, ending: string) =>
  readdirSync(`${ROOT}/${folder}`, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

test("every message that the troubleshooting page quotes is one that Holdfast has", () => {
  const code = filesIn("src-tauri", ".rs")
    .map(read)
    .join()
    .replaceAll(/\\\n\s*/g, "");
  const quoted = [...read("docs/troubleshooting.md").matchAll(/^\| (`+) ?([^|,]* [^|]*?) ?\1 +\|/gm)]
    .map(([, , text]) => text)
    .filter((text) => !text.includes(".log") && !text.includes(".jsonl"));
  expect(quoted.length).toBeGreaterThan(15);
  expect(quoted.filter((text) => !code.includes(text))).toEqual([]);
});

test("every link between the manual's pages leads somewhere", () => {
  const anchors = (file: string) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...filesIn("docs", ".md")].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? resolve(ROOT, dirname(page), path) : resolve(ROOT, page);
      return existsSync(file) && (!anchor || anchors(file).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
