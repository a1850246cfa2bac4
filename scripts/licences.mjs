// The notices that the libraries and fonts inside the programs ask to have passed on.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { read } from "./run.mjs";

/** @typedef {{ name: string, version: string, license?: string, folder: string }} Library */

const NOTICE = /^(licen[cs]e|copying|notice|unlicense)/i;

/** Each text once, under the libraries that have it. */
export function thirdPartyLicences() {
  /** @type {Map<string, string[]>} */
  const users = new Map();
  for (const { name, version, license, folder } of [...crates(), ...npmPackages()]) {
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (file) => file.isFile() && NOTICE.test(file.name),
    );
    const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    for (const text of texts.length ? texts : ["These are published with the name of a licence, but not its text."]) {
      users.set(text, [...(users.get(text) ?? []), `${name} ${version} (${license ?? "see below"})`]);
    }
  }
  return [...users].map(([text, names]) => `${"=".repeat(80)}\n${names.join("\n")}\n\n${text}\n`).join("\n");
}

/** @returns {Library[]} */
function crates() {
  const metadata = read(["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]);
  /** @type {(Library & { source: string | null, manifest_path: string })[]} */
  const all = JSON.parse(metadata).packages;
  return all.filter(({ source }) => source).map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** @returns {Library[]} */
function npmPackages() {
  /** @type {Record<string, { version: string, license?: string, dev?: boolean }>} */
  const all = JSON.parse(readFileSync("package-lock.json", "utf8")).packages;
  return Object.entries(all)
    .filter(([folder, { dev }]) => folder && !dev && existsSync(folder))
    .map(([folder, about]) => ({ ...about, name: folder.replace(/.*node_modules\//, ""), folder }));
}
