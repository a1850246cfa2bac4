import { rmSync } from "node:fs";
import { findOnPath } from "../../scripts/path.mjs";
import { test as base, endProcesses, expect, until } from "../harness/index.ts";
import { makeKey, Server } from "./server.ts";

export { makeKey };

type Machines = {
  /** Starts a machine that `ssh` knows by this name, and that Holdfast does not know yet. */
  prepare(name: string): Promise<Server>;
  add(name: string): Promise<Server>;
  /** Waits until the local host calls the link so, and gives it. */
  link(name: string, type: "connected" | "down"): Promise<{ type: string; problem?: { message: string } }>;
  /** Plugs the machine in again, and does not wait out the back-off. */
  bringBack(server: Server): Promise<void>;
};

/** The tests' `ssh` is the system's, with a config, a key and known hosts of the test's own. */
export const test = base.extend<{ machines: Machines }>({
  machines: async ({ holdfast, sandbox, model, fake }, use) => {
    const folder = `${sandbox.root}/ssh`;
    const usual = `Host *\nIdentityFile ${folder}/key\nIdentitiesOnly yes\nIdentityAgent none\nGlobalKnownHostsFile none`;
    sandbox.write(`${folder}/config`, `Include ${folder}/hosts/*\n${usual}\n`);
    sandbox.write(`${folder}/bin/ssh`, `#!/bin/sh\nexec ${findOnPath("ssh")} -F ${folder}/config "$@"\n`, 0o755);
    sandbox.env.PATH = `${folder}/bin:${sandbox.env.PATH}`;
    makeKey(`${folder}/key`);

    const servers: Server[] = [];
    const machines: Machines = {
      async prepare(name) {
        const server = new Server(name, holdfast, model.url);
        servers.push(server);
        server.sandbox.settings({ agents: { fake: { name: "Fake", command: fake.command } } });
        await server.start();
        return server;
      },
      async add(name) {
        const server = await machines.prepare(name);
        await holdfast.ok("machines", "add", name, name);
        return server;
      },
      link: (name, type) =>
        until(
          async () => (await holdfast.json("machines")).find((machine) => machine.name === name).link,
          (link) => link.type === type,
        ),
      async bringBack(server) {
        // Until this host has noticed the cut, it would call the old link connected.
        await machines.link(server.name, "down");
        server.plug();
        await until(async () => (await holdfast.cli("machines", "connect", server.name)).status === 0);
      },
    };
    await use(machines);

    for (const server of servers) server.close();
    const left = await Promise.all(servers.map((server) => endProcesses(server.sandbox, server.holdfast)));
    for (const server of servers) rmSync(server.sandbox.root, { recursive: true, force: true, maxRetries: 5 });
    expect(left.flat(), "processes left on the other machines").toEqual([]);
  },
});

/** `run --detach` on the server, in its project. */
export const startOn = (holdfast, server: Server, prompt: string, { agent = "fake", permissions = "allow" } = {}) =>
  holdfast.start(prompt, { agent, permissions, args: ["--on", server.name, "--cwd", server.sandbox.project] });

/** Waits until the local copy has these words, which is when search finds them. */
export const copied = (holdfast, words: string) =>
  until(async () => (await (await holdfast.api()).call("search_sessions", { query: words, limit: 5 })).hits.length);

/** A machine `gpu` that is down, with one session, "Hello", for which this message waits. */
export async function leaveUnsent(holdfast, machines: Machines, text: string) {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "Hello");
  await session.settled();
  await server.copiedWhole(session.id);
  server.cut();
  await machines.link("gpu", "down");
  await session.send(text);
  return session;
}
