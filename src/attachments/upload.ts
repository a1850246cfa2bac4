import { inDesktop, Problem, readClipboardImage, type Attachment, type SessionId } from "../api";
import { bytes } from "../format/amounts";
import { callFor } from "../machines/chosen.svelte";

/** The host's limit. It is checked here as well, so that a huge file is refused without being read. */
const MOST_BYTES = 20_000_000;
export const LIMIT = bytes(MOST_BYTES);
/** Pasted text longer than this would make the box slow, and becomes a file. */
const MOST_PASTED_CHARS = 100_000;

export const fromBase64 = (data: string) => Uint8Array.from(atob(data), (character) => character.charCodeAt(0));

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () =>
      reject(new Problem("invalid", `“${file.name}” could not be read. If it is a folder, mention it with @.`));
    reader.readAsDataURL(file);
  });
}

export async function upload(sessionId: SessionId | null, file: File): Promise<Attachment> {
  if (file.size > MOST_BYTES) {
    const size = bytes(Math.ceil(file.size / 100_000) * 100_000);
    const advice = "Give the agent its path in the message instead.";
    throw new Problem("too_large", `“${file.name}” is ${size}, and the limit is ${LIMIT}. ${advice}`);
  }
  return callFor("upload_attachment", { sessionId, name: file.name, data: await toBase64(file) });
}

/** What a paste attaches. Null for one that belongs in the text. */
export function pastedFiles(clipboard: DataTransfer): File[] | Promise<File[]> | null {
  const text = clipboard.getData("text/plain");
  // Cells or paragraphs from an office program come with a picture of themselves.
  const isRichText = text !== "" && clipboard.types.includes("text/html");
  if (clipboard.files.length > 0 && !isRichText) return [...clipboard.files];
  if (text.length > MOST_PASTED_CHARS) return [new File([text], "Pasted text.txt")];
  if (text !== "" || !inDesktop) return null;
  // WebKitGTK does not show the page an image on the clipboard.
  return readClipboardImage().then((png) => (png ? [new File([fromBase64(png)], "Pasted image.png")] : []));
}
