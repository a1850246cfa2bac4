import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { commandLine, expect, isAlive, peakMemoryMiB, test, until } from "../harness/index.ts";

const hosts = (sandbox) => sandbox.processes().filter(({ command }) => command.endsWith("host run"));

async function holding(holdfast, fake) {
  fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
  const session = await holdfast.start("Start", { agent: "fake" });
  await session.holding();
  return session;
}

/** Stands in for the host of an earlier release. It knows only the greeting and `stop_host`. */
async function olderHost(sandbox, { busy }) {
  const requests: object[] = [];
  const server = createServer((socket) => {
    socket.write(`${JSON.stringify({ version: "0.0.1", pid: process.pid })}\n`);
    createInterface({ input: socket }).on("line", (line) => {
      const { id, request } = JSON.parse(line);
      if (!request) return;
      requests.push(request);
      const refuses = busy && !request.params.force;
      if (!refuses) server.close();
      const error = { code: "busy", message: "Work is running.", detail: null };
      socket.end(`${JSON.stringify(refuses ? { type: "error", id, error } : { type: "reply", id, result: null })}\n`);
    });
  });
  await new Promise<void>((listening) => server.listen(`${sandbox.data}/host.sock`, listening));
  return requests;
}

test("asking after the host, or stopping it, starts none and creates nothing", async ({ holdfast, sandbox }) => {
  sandbox.env.HOLDFAST_HOME = `${sandbox.root}/unused`;
  expect(await holdfast.json("host", "status")).toEqual({ running: false, pid: null });
  expect(await holdfast.json("host", "stop")).toEqual({ stopped: false });
  expect(existsSync(`${sandbox.root}/unused`)).toBe(false);
});

test("host stop refuses while work runs, unless forced", async ({ holdfast, fake }) => {
  const session = await holding(holdfast, fake);
  const status = await holdfast.json("host", "status");
  expect(status).toMatchObject({ running: true, working: [session.id], agents: 1 });
  expect(await holdfast.ok("host", "status")).toContain(String(status.pid));

  expect(await holdfast.cli("host", "stop")).toMatchObject({ status: 1, stderr: expect.stringContaining("--force") });
  expect((await session.show()).hold.holding).toBe(true);
  await holdfast.ok("host", "stop", "--force");
  await until(() => !isAlive(status.pid));
  expect((await session.show()).session).toMatchObject({ status: "completed", resumable: true });
});

test("ten clients that start at once get one host", async ({ holdfast, sandbox, fake }) => {
  const runs = Array.from({ length: 10 }, (_, number) =>
    holdfast.ok("run", "--agent-command", fake.command, `Run ${number}`),
  );
  expect(await Promise.all(runs)).toEqual(Array(10).fill("OK.\n"));
  expect(await holdfast.json("list")).toHaveLength(10);
  expect(hosts(sandbox)).toHaveLength(1);
});

test("a command right after a stop or a kill gets a new host", async ({ holdfast }) => {
  for (let round = 0; round < 10; round++) {
    await (round % 2 ? holdfast.killHost() : holdfast.ok("host", "stop"));
    expect(await holdfast.json("list")).toEqual([]);
  }
});

test("a second `host run` leaves the first alone", async ({ holdfast }) => {
  const { hostPid } = await holdfast.api();
  await holdfast.ok("host", "run");
  expect((await holdfast.json("host", "status")).pid).toBe(hostPid);
});

test("the host keeps nothing of its starter: no key, mark, pipe, folder or process session", async ({
  holdfast,
  fake,
  sandbox,
}) => {
  fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
  const env = { OPENAI_API_KEY: "secret-key", HOLDFAST_AGENT_MARK: "secret-mark", HOLDFAST_HOME: "../data" };
  // The shell ends only when the host has let go of descriptor 7 too.
  const command = `${commandLine(holdfast.program)} run --detach --agent fake Start 7>&1 | cat`;
  expect((await sandbox.spawn("sh", ["-c", command], { env }).exited).status).toBe(0);

  const { pid } = await holdfast.json("host", "status");
  expect(readFileSync(`/proc/${pid}/environ`, "utf8")).not.toMatch(/secret|ANTHROPIC/);
  expect(readlinkSync(`/proc/${pid}/cwd`)).toBe(sandbox.data);
  expect(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[5]).toBe(String(pid));
});

for (const folder of ["new", "open to all"]) {
  test(`the data, socket and logs are the user's alone, with no umask and a folder that is ${folder}`, async ({
    holdfast,
    sandbox,
    fake,
  }) => {
    const data = (sandbox.env.HOLDFAST_HOME = `${sandbox.root}/other`);
    const before = folder === "new" ? "" : `mkdir -p '${data}/logs';`;
    const run = commandLine(holdfast.program, "run", "--agent-command", fake.command, "Hello");
    expect((await sandbox.spawn("sh", ["-c", `umask 0; ${before} ${run}`]).exited).status).toBe(0);
    const modes = ["", "host.sock", "logs/host.log"].map((path) => statSync(`${data}/${path}`).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });
}

test("a shared folder is refused as the data folder, and left as it is", async ({ holdfast, sandbox }) => {
  chmodSync(sandbox.data, 0o1777);
  expect((await holdfast.cli("list")).stderr).toMatch(/shared with other users.*HOLDFAST_HOME/);
  expect(statSync(sandbox.data).mode & 0o7777).toBe(0o1777);
});

test("a stale socket is replaced, also one that a copy has made a plain file", async ({ holdfast, sandbox }) => {
  const socket = `${sandbox.data}/host.sock`;
  await holdfast.killHost();
  expect(statSync(socket).isSocket()).toBe(true);
  expect(await holdfast.json("list")).toEqual([]);

  await holdfast.killHost();
  rmSync(socket);
  writeFileSync(socket, "");
  expect(await holdfast.json("list")).toEqual([]);
});

test("clients that never speak or never read hold up neither the others nor the host's end", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  fake.on("Talk", (agent) => agent.say("word ".repeat(20_000)));
  const session = await holdfast.start("Talk", { agent: "fake" });
  await session.settled();
  const { hostPid } = await holdfast.api();
  const [mute, deaf] = [0, 1].map(() =>
    connect(`${sandbox.data}/host.sock`)
      .pause()
      .on("error", () => {}),
  );
  const query = { helper: null, at: { type: "end" }, limit: 10, openFolds: null };
  const request = { method: "read_rows", params: { sessionId: session.id, query } };
  await (await holdfast.api()).call("read_rows", request.params);
  const before = peakMemoryMiB(hostPid);
  deaf.write(`${JSON.stringify({ variables: {}, loginShell: false })}\n`);
  // The answers would come to 500 MB.
  for (let id = 1; id <= 5000; id++) deaf.write(`${JSON.stringify({ type: "request", id, request })}\n`);

  for (let turn = 0; turn < 5; turn++) expect(await holdfast.ok("send", session.id, "Hello")).toBe("OK.\n");
  expect(peakMemoryMiB(hostPid) - before).toBeLessThan(100);
  await holdfast.ok("host", "stop");
  await until(() => !isAlive(hostPid));
  for (const client of [mute, deaf]) client.destroy();
});

test("a data folder with a very long path works", async ({ holdfast, sandbox, fake }) => {
  const deep = `${sandbox.root}/${"deep/".repeat(80)}data`;
  sandbox.env.HOLDFAST_HOME = deep;
  expect(await holdfast.ok("run", "--agent-command", fake.command, "Hello")).toBe("OK.\n");
  expect(readdirSync(deep)).toEqual(expect.arrayContaining(["holdfast.db", "host.sock"]));
});

test("a host that cannot start is reported in its own words, and in its log", async ({ holdfast, sandbox }) => {
  const damaged = "This is no database. ".repeat(100);
  writeFileSync(`${sandbox.data}/holdfast.db`, damaged);
  const { status, stderr } = await holdfast.cli("list");
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/could not start.*holdfast\.db/s) });
  expect(sandbox.read(`${sandbox.data}/logs/host.log`)).toContain("holdfast.db");
  expect(sandbox.read(`${sandbox.data}/holdfast.db`)).toBe(damaged);
});

test("a data folder that is a file is refused with the next step", async ({ holdfast, sandbox }) => {
  const env = { HOLDFAST_HOME: sandbox.write("notes.txt", "") };
  const { status, stderr } = await holdfast.spawn(["list"], { env }).exited;
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/notes\.txt.*HOLDFAST_HOME/) });
});

test("an idle host of another version is replaced", async ({ holdfast, sandbox }) => {
  const requests = await olderHost(sandbox, { busy: false });
  expect(await holdfast.json("list")).toEqual([]);
  expect(requests).toEqual([{ method: "stop_host", params: { force: false } }]);
});

test("a working host of another version is left alone until it is forced", async ({ holdfast, sandbox }) => {
  await olderHost(sandbox, { busy: true });
  const { status, stderr } = await holdfast.cli("list");
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringMatching(/0\.0\.1.*holdfast host stop --force/),
  });
  expect(hosts(sandbox)).toEqual([]);

  await holdfast.ok("host", "stop", "--force");
  expect(await holdfast.json("list")).toEqual([]);
});
