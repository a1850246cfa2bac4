import type { Location } from "../api";

/** A bare name is a file only with one of these endings, since `cart.total` looks just the same. */
const EXTENSION =
  /\.(rs|[cm]?[jt]sx?|svelte|vue|py|go|java|kt|swift|rb|php|cs|c|h|cc|[ch]pp|sh|sql|html|s?css|jsonl?|toml|ya?ml|xml|md|txt|csv|lock|ini)$/;
const REFERENCE = /^([\p{L}\p{N}_@~.+/[\]-]+)(?:(?::|#L)(\d{1,9})(?:[:-]L?\d+)?)?$/u;

/** The file that a code span or a link's address names, such as `src/cart.rs:12`. */
export function locationIn(text: string): Location | null {
  const [, path, line] = REFERENCE.exec(text.replace(/^file:\/\//, "")) ?? [];
  if (!path || path.startsWith("//") || /^\.\w+$/.test(path)) return null;
  const isFile = EXTENSION.test(path) || /^[^@].*\/[^/]*\.[a-z]\w*$/i.test(path);
  return isFile ? { path, line: line ? Number(line) : null } : null;
}
