import type { DiffLine } from "../code/hunks";

/** One cell for each column of the diff. */
export type DiffRow = (DiffLine | null)[];

/** Puts each run of removed lines beside the run of added lines that follows it. */
export function sideBySide(lines: DiffLine[]): DiffRow[] {
  const rows: DiffRow[] = [];
  let unpaired = 0;
  for (const line of lines) {
    // "No newline at end of file" can stand between the two runs.
    if (line.kind === "note" && unpaired < rows.length && line.text !== "⋯") continue;
    if (line.kind === "removed") rows.push([line, null]);
    else if (line.kind === "added") (rows[unpaired++] ??= [null, null])[1] = line;
    else unpaired = rows.push([{ ...line, number: line.oldNumber ?? null }, line]);
  }
  return rows;
}
