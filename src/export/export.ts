import { call, saveFile, type ExportFormat, type SessionSummary } from "../api";

export function fileName(title: string): string {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["session"];
  return [...words.join("-")].slice(0, 60).join("");
}

export async function exportSession({ id, title }: SessionSummary, format: ExportFormat) {
  const text = await call("export_session", { sessionId: id, format });
  await saveFile(`${fileName(title)}.${format === "json" ? "json" : "md"}`, text);
}
