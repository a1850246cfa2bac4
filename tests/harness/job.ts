import { existsSync, writeFileSync } from "node:fs";
import { processesOf } from "./processes.ts";
import { until } from "./wait.ts";

/** Shell commands to run before and after the wait. */
export type JobScript = { before?: string; after?: string };

/** A real script in the project, such as `./build.sh`, that runs until the test lets it finish. */
export class Job {
  command: string;
  #root: string;
  #state: string;

  constructor(root: string, name: string, { before = "", after = "" }: JobScript) {
    this.command = `./${name}.sh`;
    this.#root = root;
    this.#state = `${root}/jobs/${name}`;
    const wait = `until [ -e '${this.#state}.finish' ]; do sleep 0.1; done`;
    const lines = ["#!/bin/bash", before, `: > '${this.#state}.started'`, wait, after];
    writeFileSync(`${root}/project/${name}.sh`, `${lines.join("\n")}\n`, { mode: 0o755 });
  }

  /** Looked up from outside, since Codex runs its commands in a pid namespace. */
  get pid() {
    const named = processesOf(this.#root).filter(({ command }) => command === `/bin/bash ${this.command}`);
    // A child has the script's name until it becomes `sleep`, and a lower id once the ids have wrapped.
    return named.find(({ parent }) => named.every(({ pid }) => pid !== parent))?.pid;
  }

  get running() {
    return this.pid !== undefined;
  }

  async started() {
    await until(() => existsSync(`${this.#state}.started`));
  }

  finish() {
    writeFileSync(`${this.#state}.finish`, "");
  }

  async ended() {
    await this.started();
    await until(() => !this.running);
  }
}
