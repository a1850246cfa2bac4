// Lets the Codex adapter load on Node 20. It imports a zstd function that came with Node 22.15, and calls it only to
// read compressed session files, which no test has.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";
import zlib from "node:zlib";

const standIn = `export * from "node:zlib"; export function createZstdDecompress() { throw new Error("No zstd"); }`;

export function resolve(specifier, context, next) {
  if (specifier !== "node:zlib" || !context.parentURL?.includes("/codex-acp/")) return next(specifier, context);
  return { url: `data:text/javascript,${encodeURIComponent(standIn)}`, shortCircuit: true };
}

if (isMainThread && !zlib.createZstdDecompress) register(import.meta.url);
