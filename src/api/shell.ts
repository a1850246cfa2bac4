import { invoke, isTauri } from "@tauri-apps/api/core";
import type { SessionId } from "./generated";

/** The desktop app has its own folder dialog and raises notifications itself. */
export const inDesktop = isTauri();

/** Desktop only. Null if the user chose nothing. */
export const pickFolder = (start: string) => invoke<string | null>("pick_folder", { start });

export async function openWindow(sessionId: SessionId | null) {
  if (inDesktop) await invoke("open_window", { sessionId });
  else open(sessionId ? `#/session/${encodeURIComponent(sessionId)}` : "#/new", "_blank", "noopener");
}

export async function openLink(url: string) {
  if (inDesktop) await invoke("open_link", { url });
  else open(url, "_blank", "noopener,noreferrer");
}

/** Lets the app keep quiet about the session that the user is looking at. */
export async function showSession(sessionId: SessionId | null) {
  if (inDesktop) await invoke("show_session", { sessionId });
}

/** Desktop only. A PNG in Base64, or null if the clipboard holds no image. */
export const readClipboardImage = () => invoke<string | null>("read_clipboard_image");

/** The app asks where to save it, and a browser downloads it. */
export async function saveFile(name: string, text: string) {
  if (inDesktop) return invoke<void>("save_file", { name, text });
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
