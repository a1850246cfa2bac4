import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run.mjs";

export const TARGET = process.env.CARGO_TARGET_DIR ?? "target";

const VIEW_SOURCES = ["src", "static", "index.html", "package-lock.json", "svelte.config.js", "vite.config.ts"];

/**
 * When a file, or anything in a folder, last changed.
 * @param {string} path
 * @returns {number}
 */
function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => changedAt(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

/** Both programs embed the views, so building unchanged views again would have cargo link them again. */
export function buildViews() {
  if (Math.max(...VIEW_SOURCES.map(changedAt)) > changedAt("dist/index.html")) run(["npm", "run", "build"]);
}

/**
 * Builds both programs, and gives their folder.
 * @param {"debug" | "release"} profile
 */
export function buildPrograms(profile) {
  buildViews();
  run(["cargo", "build", "--workspace", "--locked", ...(profile === "release" ? ["--release"] : [])]);
  return join(TARGET, profile);
}
