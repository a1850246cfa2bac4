import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { agentConfigs, agents, agentVariables, type Agent } from "./agents.ts";
import { Job, type JobScript } from "./job.ts";
import { processesOf } from "./processes.ts";
import { Program, type Options } from "./program.ts";
import { merged, toml } from "./toml.ts";

/** One test's own world: a home, a data folder, a project, and an environment with nothing of the caller's. */
export class Sandbox {
  root = realpathSync(mkdtempSync(`${tmpdir()}/hf-`));
  home = `${this.root}/home`;
  /** `HOLDFAST_HOME`. */
  data = `${this.root}/data`;
  project = `${this.root}/project`;
  tmp = `${this.root}/tmp`;
  env: Record<string, string | undefined>;
  programs: Program[] = [];
  #settings: object = { debug: { frame_log: true } };

  constructor(modelUrl: string) {
    for (const folder of [this.home, this.data, this.project, this.tmp, `${this.root}/jobs`]) mkdirSync(folder);
    this.env = {
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
      HOME: this.home,
      HOLDFAST_HOME: this.data,
      TMPDIR: this.tmp,
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      ...agentVariables(modelUrl),
    };
    const configs = agentConfigs(modelUrl);
    this.write(`${this.home}/.claude/settings.json`, JSON.stringify(configs.claude));
    this.write(`${this.home}/.codex/config.toml`, toml(configs.codex));
    this.write(`${this.home}/.gemini/settings.json`, JSON.stringify(configs.gemini));
    for (const agent of [agents.claude, agents.codex, agents.opencode, agents.gemini]) this.use(agent);
  }

  /** Merges these into settings.toml. `undefined` removes a key or a table. */
  settings(changes: object) {
    this.#settings = merged(this.#settings, changes);
    // In one step, since a running host may read the file at any moment.
    renameSync(this.write(`${this.root}/settings.toml`, toml(this.#settings)), `${this.data}/settings.toml`);
  }

  /** Makes the agent's id stand for this version and protocol. */
  use({ id, command, protocol }: Agent) {
    this.settings({ agents: { [id]: { command, protocol } } });
  }

  /** Relative paths, here and below, are in the project. */
  write(path: string, content: string | Uint8Array, mode?: number) {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  read(path: string) {
    return readFileSync(resolve(this.project, path), "utf8");
  }

  /** For polling: null while the file is not there, as between git's removing it and writing it anew. */
  peek(path: string) {
    try {
      return this.read(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
      throw error;
    }
  }

  has(path: string) {
    return existsSync(resolve(this.project, path));
  }

  job(name: string, script: JobScript = {}) {
    return new Job(this.root, name, script);
  }

  /** Starts a program in the sandbox. If it still runs when the test ends, it is stopped. */
  spawn(file: string, args: string[], options: Options = {}) {
    const program = new Program(file, args, { cwd: this.project, ...options, env: { ...this.env, ...options.env } });
    this.programs.push(program);
    return program;
  }

  processes() {
    return processesOf(this.root);
  }
}
