import { call, saveFile, type ExportFormat, type ExportPart, type ExportPlace, type SessionSummary } from "../api";

export function fileName(title: string): string {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["session"];
  return [...words.join("-")].slice(0, 60).join("");
}

export async function exportSession({ id, title }: SessionSummary, format: ExportFormat) {
  let text = "";
  let from: ExportPlace | null = null;
  do {
    const part: ExportPart = await call("export_session", { sessionId: id, format, helper: null, from });
    [text, from] = [text + part.text, part.next];
  } while (from);
  await saveFile(`${fileName(title)}.${format === "json" ? "json" : "md"}`, text);
}
