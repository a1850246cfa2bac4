import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { userInfo } from "node:os";
import { findOnPath } from "../../scripts/path.mjs";
import { commandLine } from "../harness/agents.ts";
import { Holdfast } from "../harness/holdfast.ts";
import { Sandbox } from "../harness/sandbox.ts";
import { until } from "../harness/wait.ts";

const TAP = `${import.meta.dirname}/tap.mjs`;

async function listening(server = createServer()) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

export function makeKey(file: string) {
  rmSync(file, { force: true });
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file]);
  return readFileSync(`${file}.pub`, "utf8");
}

/** Another machine: its own home, data and host, behind a real `sshd` on loopback and a cable that the test holds. */
export class Server {
  name: string;
  sandbox: Sandbox;
  /** The program as someone at that machine would run it. */
  holdfast: Holdfast;
  port = 0;
  #here: Holdfast;
  #local: Sandbox;
  #state: "plugged" | "cut" | "frozen" = "plugged";
  #sockets = new Set<Socket>();
  #cable = createServer();

  constructor(name: string, local: Holdfast, modelUrl: string) {
    this.name = name;
    this.#here = local;
    this.#local = local.sandbox;
    this.sandbox = new Sandbox(modelUrl);
    this.holdfast = new Holdfast(local.program, this.sandbox);
  }

  get program() {
    return `${this.sandbox.home}/.local/bin/holdfast`;
  }

  async start() {
    const { sandbox } = this;
    const { root, home } = sandbox;
    mkdirSync(`${home}/.local/bin`, { recursive: true });
    symlinkSync(this.holdfast.program, this.program);
    // A login here gets the sandbox's environment and nothing else, and then runs what the client asked for.
    const variables = Object.entries(sandbox.env).map(([name, value]) => `${name}=${value}`);
    const login = `cd ${commandLine(home)} && exec env -i ${commandLine(...variables, process.execPath, TAP, root)} "$SSH_ORIGINAL_COMMAND"`;
    sandbox.write(
      `${root}/login`,
      `#!/bin/sh\nenv > ${root}/received\nprintf 'Welcome to ${this.name}'\n${login}\n`,
      0o755,
    );
    sandbox.write(`${root}/authorized_keys`, this.#local.read("../ssh/key.pub"));
    const hostKey = makeKey(`${root}/host_key`);

    const config = [
      `HostKey ${root}/host_key`,
      `AuthorizedKeysFile ${root}/authorized_keys`,
      `ForceCommand ${root}/login`,
      `SetEnv HOME=${home}`,
      "PidFile none\nStrictModes no\nUsePAM no\nAuthenticationMethods publickey\nPermitUserRC no\nAcceptEnv *",
    ];
    // An sshd that runs as root insists on this folder, which is otherwise made by its service.
    if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
    const file = sandbox.write(`${root}/sshd_config`, config.join("\n"));
    const port = await until(() => this.#startSshd(file));

    this.port = (await listening(this.#cable.on("connection", (socket) => this.#carry(socket, port!)))).port;
    this.#local.write(`../ssh/${this.name}.known`, `[127.0.0.1]:${this.port} ${hostKey}`);
    const entry = `HostName 127.0.0.1\nPort ${this.port}\nUser ${userInfo().username}`;
    const known = `UserKnownHostsFile ${this.#local.root}/ssh/${this.name}.known`;
    this.#local.write(`../ssh/hosts/${this.name}`, `Host ${this.name}\n${entry}\n${known}\n`);
  }

  /** Adds to its entry in the user's SSH config. */
  configure(...lines: string[]) {
    const file = `../ssh/hosts/${this.name}`;
    this.#local.write(file, `${this.#local.read(file)}${lines.join("\n")}\n`);
  }

  uninstall() {
    rmSync(this.program);
  }

  /** Drops every connection, and each new one until `plug`. */
  cut() {
    this.#state = "cut";
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Connections stay open, and carry nothing, or nothing back, until `plug`. */
  freeze(what: "all" | "answers" = "all") {
    this.#state = "frozen";
    for (const socket of this.#sockets) if (what === "all" || socket.localPort !== this.port) socket.pause();
  }

  plug() {
    this.#state = "plugged";
    for (const socket of this.#sockets) socket.resume();
  }

  /** Cuts the link and stops the host, so that its database can be swapped. */
  async shutDown() {
    this.cut();
    await this.holdfast.stopHost();
    await until(() => !this.sandbox.processes().some(({ command }) => command.includes("host stdio")));
  }

  /** Moves the database of a machine that is shut down away, and gives the folder that it is in. */
  takeDatabase() {
    const folder = `${this.#local.root}/database-${crypto.randomUUID()}`;
    cpSync(`${this.sandbox.data}/holdfast.db`, `${folder}/holdfast.db`);
    rmSync(`${this.sandbox.data}/holdfast.db`);
    return folder;
  }

  putDatabase(folder: string) {
    cpSync(`${folder}/holdfast.db`, `${this.sandbox.data}/holdfast.db`);
  }

  /** Changes the database of a machine that is shut down. */
  sql(statements: string) {
    execFileSync("sqlite3", ["-bail", `${this.sandbox.data}/holdfast.db`, statements]);
  }

  renameSession(from: string, to: string) {
    const tables = ["session_extras", "session_messages", "turns", "accepted_messages"];
    const moves = tables.map((table) => `UPDATE ${table} SET session_id = '${to}' WHERE session_id = '${from}';`);
    const own = `UPDATE sessions SET id = '${to}', summary = json_set(summary, '$.id', '${to}') WHERE id = '${from}';`;
    this.sql([...moves, own].join("\n"));
  }

  /** Requests of this kind no longer reach the host. */
  holdBack(method: string) {
    this.sandbox.write(`../hold-${method}`, "");
  }

  letThrough(method: string) {
    rmSync(`${this.sandbox.root}/hold-${method}`, { force: true });
  }

  forgetTraffic() {
    for (const file of ["asked", "answered"]) this.sandbox.write(`../${file}`, "");
  }

  asked(method: string) {
    return this.#frames().filter((frame) => frame.request?.method === method);
  }

  /** How often a view's rows were read afresh. */
  attaches(id?: string) {
    return this.#frames().filter(({ topic }) => topic?.type === "session" && (!id || topic.sessionId === id)).length;
  }

  /** Waits until this host has stored the session as it is now. */
  async copiedWhole(id: string) {
    // An idle host would leave with the copy as it is.
    await this.#here.api();
    const query = `SELECT detail -> '$.state.session' FROM copies WHERE session_id = '${id}'`;
    const read = () =>
      execFileSync("sqlite3", ["-readonly", "-cmd", ".timeout 5000", `${this.#local.data}/holdfast.db`, query], {
        encoding: "utf8",
      });
    await until(
      async () => [JSON.stringify((await this.holdfast.session(id).state()).session), read().trim()],
      ([theirs, copy]) => copy === theirs,
    );
  }

  answers() {
    return this.sandbox.read("../answered");
  }

  close() {
    this.cut();
    this.#cable.close();
    this.holdfast.disconnect();
  }

  /** Gives the port, or null if something else took it between the choice and sshd's start. sshd cannot choose one. */
  async #startSshd(config: string) {
    const { server: probe, port } = await listening();
    await once(probe.close(), "close");
    const args = ["-D", "-e", "-f", config, "-o", `ListenAddress=127.0.0.1:${port}`];
    const sshd = this.sandbox.spawn(findOnPath("sshd") ?? "/usr/sbin/sshd", args);
    await sshd.prints(/Server listening|Address already in use/);
    return sshd.stderr.includes("Server listening") ? port : null;
  }

  #frames() {
    const lines = this.sandbox.read("../asked").split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  #carry(near: Socket, port: number) {
    if (this.#state === "cut") return void near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.#sockets.add(from.setNoDelay());
      from.on("data", (bytes) => to.write(bytes)).on("error", () => from.destroy());
      from.on("close", () => (this.#sockets.delete(from), to.destroy()));
      if (this.#state === "frozen") from.pause();
    }
  }
}
