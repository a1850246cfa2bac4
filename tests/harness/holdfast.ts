import type { Agent } from "./agents.ts";
import { Api } from "./api.ts";
import { isAlive, kill } from "./processes.ts";
import type { Options } from "./program.ts";
import type { Sandbox } from "./sandbox.ts";
import { Session } from "./session.ts";
import { until } from "./wait.ts";

export type Start = {
  /** One of `agents`, or an id such as `fake` or `demo`. */
  agent?: Agent | string;
  /** Null leaves the flag off. */
  permissions?: "ask" | "allow" | "deny" | null;
  args?: string[];
};

/** The `holdfast` program and its host, inside a sandbox. */
export class Holdfast {
  program: string;
  sandbox: Sandbox;
  #clients: Api[] = [];
  #api?: Api;

  constructor(program: string, sandbox: Sandbox) {
    this.program = program;
    this.sandbox = sandbox;
  }

  spawn(args: string[], options?: Options) {
    return this.sandbox.spawn(this.program, args, options);
  }

  /** Runs a command to its end, whatever its status. */
  cli(...args: string[]) {
    return this.spawn(args).exited;
  }

  /** Runs a command that must succeed, and gives its stdout. */
  async ok(...args: string[]) {
    const { status, stdout, stderr } = await this.cli(...args);
    if (status !== 0) throw new Error(`holdfast ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.ok(...args, "--json"));
  }

  /** Starts a session with `run --detach`. */
  async start(prompt: string, { agent = "claude", permissions = "allow", args = [] }: Start = {}) {
    if (typeof agent !== "string") this.sandbox.use(agent);
    const flags = ["--agent", typeof agent === "string" ? agent : agent.id, ...args];
    if (permissions) flags.push("--permissions", permissions);
    return this.session((await this.ok("run", "--detach", ...flags, prompt)).trim());
  }

  session(id: string) {
    return new Session(this, id);
  }

  /** Starts `holdfast serve`. `url` opens the views, token included. */
  async serve(port = 0) {
    const program = this.spawn(["serve", "--port", String(port)]);
    await program.prints(/#token=\S+\n/);
    const url = program.stdout.split("\n")[0].trim();
    const { origin, hash } = new URL(url);
    return { url, origin, port: Number(new URL(url).port), token: hash.replace("#token=", ""), program };
  }

  /** A new connection to the host, which is started if need be. */
  async connect({ loginShell = false } = {}) {
    const open = () => Api.connect(`${this.sandbox.data}/host.sock`, this.sandbox.env, loginShell);
    // Any command starts the host, but on a busy machine an idle one can be gone again before this connects.
    const attempt = (triesLeft: number): Promise<Api> =>
      open().catch((error) => (triesLeft ? this.ok("list").then(() => attempt(triesLeft - 1)) : Promise.reject(error)));
    const api = await attempt(5);
    this.#clients.push(api);
    return api;
  }

  /** The test's standing connection, made again after the host has gone. */
  async api() {
    if (!this.#api || this.#api.closed) this.#api = await this.connect();
    return this.#api;
  }

  /** The running agents' own processes, without their descendants. */
  async agentPids() {
    const { hostPid } = await this.api();
    return this.sandbox.processes().flatMap(({ pid, parent }) => (parent === hostPid ? [pid] : []));
  }

  /** `kill -9`. The next command starts a new host. */
  killHost() {
    return this.#endHost((pid) => kill(pid));
  }

  stopHost() {
    return this.#endHost(() => this.ok("host", "stop", "--force"));
  }

  disconnect() {
    for (const client of this.#clients.splice(0)) client.close();
  }

  async #endHost(end: (pid: number) => unknown) {
    const { hostPid } = await this.api();
    await end(hostPid);
    await until(() => !isAlive(hostPid));
    this.disconnect();
  }
}
