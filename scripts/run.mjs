import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @typedef {import("node:child_process").SpawnSyncOptions} Options */

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

/**
 * Runs a program on this terminal, from the project's root, and tells whether it succeeded.
 * @param {string[]} command
 * @param {Options} [options]
 */
export function attempt([program = "", ...args], options) {
  console.error(`\n$ ${[program, ...args].join(" ")}`);
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) console.error(`${program} could not be run: ${error.message}`);
  return status === 0;
}

/**
 * Like `attempt`, but a failure ends the script.
 * @param {string[]} command
 * @param {Options} [options]
 */
export function run(command, options) {
  if (!attempt(command, options)) fail(`Failed: ${command.join(" ")}`);
}

/**
 * Runs every command, so that one run shows every failure.
 * @param {string[][]} commands
 */
export function runAll(commands) {
  const failed = commands.filter((command) => !attempt(command));
  if (failed.length) fail(failed.map((command) => `Failed: ${command.join(" ")}`).join("\n"));
}

/**
 * A program's stdout, or nothing if it failed.
 * @param {string[]} command
 * @param {{ cwd?: string, stderr?: "inherit" | "ignore" }} [options]
 */
export function output([program = "", ...args], { cwd, stderr = "inherit" } = {}) {
  const { status, stdout } = spawnSync(program, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", stderr],
  });
  return status === 0 ? stdout : undefined;
}

/**
 * Like `output`, but a failure ends the script.
 * @param {string[]} command
 * @param {{ cwd?: string }} [options]
 */
export function read(command, options) {
  return output(command, options) ?? fail(`Failed: ${command.join(" ")}`);
}
