import type { Row, RowId } from "../api";
import type { Piece } from "../markdown/pieces";
import type { RowWindow } from "./window";

/** What the list draws or leaves out as one: a row, or one piece of a row's Markdown. */
export interface Item {
  key: string;
  row: Row;
  /** The row's first item, which carries its divider. */
  leads: boolean;
  markdown?: { pieces: Piece[]; index: number };
}

/** The key of a row's first item. */
export const rowKey = (id: RowId) => String(id);

export function itemsOf(window: RowWindow, isExpanded: (row: Row) => boolean): Item[] {
  const items: Item[] = [];
  for (const row of window.rows) {
    const { body } = row;
    const isMarkdown = body.type === "assistant" || (body.type === "thought" && isExpanded(row));
    const pieces = isMarkdown ? window.piecesOf(row) : [];
    const drawsItself = body.type !== "assistant" && !(body.type === "work" && body.folded === 0);
    if (drawsItself || (pieces.length === 0 && row.divider)) items.push({ key: rowKey(row.id), row, leads: true });
    pieces.forEach((_, index) => {
      const leads = !drawsItself && index === 0;
      items.push({ key: leads ? rowKey(row.id) : `${row.id}.${index}`, row, leads, markdown: { pieces, index } });
    });
  }
  return items;
}

const pieceHeights = new WeakMap<Piece, number>();

export function estimateHeight({ row: { body }, markdown }: Item): number {
  const piece = markdown?.pieces[markdown.index];
  if (piece) {
    let height = pieceHeights.get(piece);
    if (height === undefined) {
      const lines = piece.text.split("\n").length;
      height =
        piece.type === "code" ? Math.max(1, lines - 1) * 19 : 16 + lines * 16 + Math.floor(piece.text.length / 6);
      pieceHeights.set(piece, height);
    }
    return height;
  }
  if (body.type === "tool" && body.command) return 60 + 19 * body.command.output.lines.length;
  return body.type === "user" ? 62 : 30;
}
