import { call, saveFile, type ExportFormat, type SessionSummary } from "../api";

export async function exportSession({ id, title }: SessionSummary, format: ExportFormat) {
  const text = await call("export_session", { sessionId: id, format });
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["session"];
  const name = [...words.join("-")].slice(0, 60).join("");
  await saveFile(`${name}.${format === "json" ? "json" : "md"}`, text);
}
