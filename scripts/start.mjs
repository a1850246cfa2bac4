// Builds the app and opens it. `npm start -- --debug` builds sooner and runs slower.
import { join } from "node:path";
import { buildPrograms } from "./build.mjs";
import { attempt, output, run } from "./run.mjs";
import { setUpApp } from "./setup.mjs";

setUpApp();
const programs = buildPrograms(process.argv.includes("--debug") ? "debug" : "release");
const holdfast = join(programs, "holdfast");

/** @type {{ id: string, installed: boolean }[]} */
const agents = JSON.parse(output([holdfast, "agents", "--json"]) ?? "[]");
const hasClaude = agents.some(({ id, installed }) => id === "claude" && installed);
if (!hasClaude && !attempt([holdfast, "agents", "install", "claude"])) {
  console.error("\nClaude was not installed. The app opens without it: try the demo, or install it under Agents.");
}

run([join(programs, "holdfast-desktop")]);
