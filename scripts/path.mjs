import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * The full path of the first of these programs that is on PATH.
 * @param {string[]} names
 */
export function findOnPath(...names) {
  // Debian leaves /usr/sbin, where sshd is, off the PATH of all but root.
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome"];
