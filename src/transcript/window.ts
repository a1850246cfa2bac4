import type { Event, PageAnchor, Row, RowId, RowPage } from "../api";
import { Pieces, type Piece } from "../markdown/pieces";

/** Rows kept on each side of the reader. The rest are read again when they are wanted. */
const KEPT_EACH_SIDE = 200;
const MOST_ROWS = 600;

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

  /** Lets go of rows far from `reading`, which is null at the end. Says whether it did. */
  trim(reading: RowId | null): boolean {
    if (this.rows.length <= MOST_ROWS) return false;
    const at = reading === null ? this.rows.length : this.rows.findLastIndex((row) => row.id <= reading);
    const [start, end] = [Math.max(0, at - KEPT_EACH_SIDE), at + KEPT_EACH_SIDE];
    this.hasOlder ||= start > 0;
    this.hasNewer ||= end < this.rows.length;
    this.rows = this.rows.slice(start, end);
    return true;
  }

  #shows(row: Row): boolean {
    return row.fold === null || this.openFolds.has(row.fold);
  }

  #replace(id: RowId, change: (row: Row) => Row) {
    const index = this.rows.findLastIndex((row) => row.id === id);
    if (index >= 0) this.rows[index] = change(this.rows[index]!);
  }
}
