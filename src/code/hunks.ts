export interface DiffLine {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  /** In the new file, or in the old one for a removed line. */
  number: number | null;
  /** For a line that both files have. */
  oldNumber?: number;
}

export const SIGNS = { added: "+", removed: "−", same: "", note: "" };

export function parseHunks(hunks: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after] = [0, 0];
  for (const line of hunks ? hunks.replace(/\n$/, "").split("\n") : []) {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      if (lines.length > 0) lines.push({ kind: "note", text: "⋯", number: null });
    } else if (line.startsWith("+")) lines.push({ kind: "added", text, number: after++ });
    else if (line.startsWith("-")) lines.push({ kind: "removed", text, number: before++ });
    else if (line.startsWith("\\")) lines.push({ kind: "note", text: text.trim(), number: null });
    else lines.push({ kind: "same", text, number: after++, oldNumber: before++ });
  }
  return lines;
}
