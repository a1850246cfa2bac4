import type { Event, PageAnchor, Row, RowBody, RowId, RowPage } from "../api";
import { Pieces, type Piece } from "../markdown/pieces";

/** Past either limit, a third of it is kept on each side of the reader. The rest is read again when it is wanted. */
const MOST_ROWS = 600;
const MOST_CHARS = 12_000_000;

const bodyChars = new WeakMap<RowBody, number>();

function charsOf({ text, body }: Row): number {
  if (!bodyChars.has(body)) bodyChars.set(body, JSON.stringify(body).length);
  return text.length + bodyChars.get(body)!;
}

/** How many to keep of the rows on one side of the reader, which are given nearest first. */
function countKept(side: Row[], needed: number): number {
  let [count, chars] = [Math.min(needed, side.length), 0];
  while (count < Math.min(side.length, MOST_ROWS / 3) && chars < MOST_CHARS / 3) chars += charsOf(side[count++]!);
  return count;
}

/** An unbroken run of a transcript's rows, without those in closed folds. */
export class RowWindow {
  rows: Row[] = [];
  hasOlder = false;
  hasNewer = false;
  readonly openFolds = new Set<RowId>();
  readonly #pieces = new WeakMap<Row, Pieces>();

  piecesOf(row: Row): Piece[] {
    const pieces = this.#pieces.get(row) ?? new Pieces(row.text);
    this.#pieces.set(row, pieces);
    return pieces.list();
  }

  find(id: RowId): Row | undefined {
    return this.rows.findLast((row) => row.id === id);
  }

  addPage(at: PageAnchor, page: RowPage) {
    const older = at.type === "after" ? this.rows.filter((row) => row.id <= at.row) : [];
    const newer = at.type === "before" ? this.rows.filter((row) => row.id >= at.row) : [];
    this.rows = [...older, ...page.rows, ...newer];
    if (at.type !== "after") this.hasOlder = page.hasOlder;
    if (at.type !== "before") this.hasNewer = page.hasNewer;
    this.dropFolded();
  }

  apply(event: Event) {
    if (event.type === "row-added") {
      if (!this.hasNewer && this.#shows(event.row)) this.rows.push(event.row);
    } else if (event.type === "row-changed") {
      this.#replace(event.row.id, () => event.row);
      if (!this.#shows(event.row)) this.dropFolded();
    } else if (event.type === "row-appended") {
      this.#replace(event.id, (row) => {
        const longer = { ...row, text: row.text + event.text };
        const pieces = this.#pieces.get(row);
        pieces?.append(event.text);
        if (pieces) this.#pieces.set(longer, pieces);
        return longer;
      });
    } else if (event.type === "rows-folded") {
      const folded = new Set(event.rows);
      this.rows = this.rows.map((row) => (folded.has(row.id) ? { ...row, fold: event.fold } : row));
      this.dropFolded();
    }
  }

  dropFolded() {
    this.rows = this.rows.filter((row) => this.#shows(row));
  }

  /**
   * Lets go of rows far from `reading`, which is null at the end. Says whether it did. The `needed` nearest stay
   * whatever their size, since the view would only ask for them again.
   */
  trim(reading: RowId | null, needed = 0): boolean {
    const { rows } = this;
    if (rows.length <= MOST_ROWS && rows.reduce((sum, row) => sum + charsOf(row), 0) <= MOST_CHARS) return false;
    const at =
      reading === null
        ? rows.length
        : Math.max(
            0,
            rows.findLastIndex((row) => row.id <= reading),
          );
    const [start, end] = [at - countKept(rows.slice(0, at).reverse(), needed), at + countKept(rows.slice(at), needed)];
    this.hasOlder ||= start > 0;
    this.hasNewer ||= end < rows.length;
    this.rows = rows.slice(start, end);
    return this.rows.length < rows.length;
  }

  #shows(row: Row): boolean {
    return row.fold === null || this.openFolds.has(row.fold);
  }

  #replace(id: RowId, change: (row: Row) => Row) {
    const index = this.rows.findLastIndex((row) => row.id === id);
    if (index >= 0) this.rows[index] = change(this.rows[index]!);
  }
}
