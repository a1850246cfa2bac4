import { readFileSync } from "node:fs";
import { commandLine, expect, isAlive, until } from "../harness/index.ts";
import { makeKey, startOn, test } from "../machines/index.ts";

test("a machine is added by its destination, and its sessions join the one list", async ({ holdfast, machines }) => {
  const here = await holdfast.start("Work here", { agent: "fake" });
  await here.settled();
  const server = await machines.prepare("gpu");
  const earlier = await server.holdfast.start("Started at its own keyboard", { agent: "fake" });
  await earlier.settled();
  expect((await holdfast.cli("machines", "add", "gpu", "gpu")).stderr).toContain("gpu is connected");

  const run = await holdfast.cli("run", "--on", "gpu", "--agent", "fake", "Work there");
  expect([run.status, run.stdout]).toEqual([0, "OK.\n"]);
  const places = (await holdfast.json("list")).map(({ title, cwd, remote }) => [title, cwd, remote?.machine]);
  expect(places).toEqual([
    ["Work there", server.sandbox.home, "gpu"],
    ["Started at its own keyboard", server.sandbox.project, "gpu"],
    ["Work here", holdfast.sandbox.project, undefined],
  ]);
  const there = await holdfast.ok("list", "--on", "gpu");
  expect(there).toContain("Fake on gpu");
  expect(there).not.toContain(here.id.slice(0, 8));

  await holdfast.ok("delete", earlier.id.slice(0, 8));
  expect(await server.holdfast.json("list")).toHaveLength(1);
  expect(await holdfast.json("list")).toHaveLength(2);
  expect((await holdfast.cli("list", "--on", "cpu")).stderr).toContain("There is no machine “cpu”");
});

test("any command that reaches `holdfast host stdio` will do", async ({ holdfast, machines }) => {
  const server = await machines.prepare("box");
  server.cut();
  const { home, data } = server.sandbox;
  const command = commandLine("env", `HOME=${home}`, `HOLDFAST_HOME=${data}`, server.program, "host", "stdio");
  await holdfast.ok("machines", "add", "box", "--command", command);
  await (await startOn(holdfast, server, "Hello")).says("OK.");
  expect(await server.holdfast.json("list")).toHaveLength(1);
  await holdfast.ok("machines", "remove", "box");

  const wrong = await holdfast.cli("machines", "add", "wrong", "--command", "sh -c 'echo No such container >&2'");
  expect(wrong.stderr).toMatch(/ended without reaching `holdfast host stdio`.\nNo such container/);
  const own = await holdfast.cli("machines", "add", "own", "--command", commandLine(holdfast.program, "host", "stdio"));
  expect(own.stderr).toContain("leads back to this machine's own Holdfast");
});

test("connect answers with a try of its own, not with one that was already under way", async ({
  holdfast,
  sandbox,
  machines,
}) => {
  const second = sandbox.job("second");
  const script = `cd ${commandLine(sandbox.project)}; echo >> tries; try=$(wc -l < tries)
    [ $try = 2 ] && ${second.command}; echo "Connection refused at try $try." >&2; exit 255`;
  await holdfast.api();
  await holdfast.cli("machines", "add", "box", "--command", commandLine("sh", "-c", script));
  await second.started();

  const connect = holdfast.cli("machines", "connect", "box");
  await machines.link("box", "connecting");
  second.finish();
  expect((await connect).stderr).toMatch(/Connection refused at try [3-9]/);
});

test("an agent there gets that machine's environment and none of ours", async ({
  holdfast,
  sandbox,
  machines,
  fake,
}) => {
  sandbox.env.LAPTOP_SECRET = "only-on-the-laptop";
  const server = await machines.prepare("gpu");
  server.sandbox.write(`${server.sandbox.home}/.bash_profile`, "export FROM_PROFILE=yes\n");
  await holdfast.ok("machines", "add", "gpu", "gpu");
  await startOn(holdfast, server, "Hello");
  const environment = readFileSync(`/proc/${(await fake.session()).process.pid}/environ`, "utf8");
  expect(environment).toContain("FROM_PROFILE=yes");
  expect(environment).not.toContain("only-on-the-laptop");
});

test("a changed key, an unknown key, a refused login and an unknown host each say so", async ({
  holdfast,
  sandbox,
  machines,
}) => {
  const add = async (name: string, destination = name) => {
    const { status, stderr } = await holdfast.cli("machines", "add", name, destination);
    expect(status).toBe(1);
    return stderr;
  };
  const [changed, stranger, locked] = await Promise.all(["changed", "stranger", "locked"].map(machines.prepare));
  sandbox.write("../ssh/changed.known", `[127.0.0.1]:${changed.port} ${makeKey(`${sandbox.root}/other`)}`);
  sandbox.write("../ssh/stranger.known", "");
  locked.sandbox.write("../authorized_keys", "");

  expect(await add("changed")).toContain("The host key of changed has changed, so nothing was sent");
  expect(await add("stranger")).toContain("The host key of stranger is not known yet. Run `ssh stranger` once");
  expect(await add("locked")).toContain("locked refused the login");
  // No name has an empty label, so the resolver refuses this one without asking anyone.
  expect(await add("nowhere", "no..such")).toContain("No host called “no..such” was found");
  for (const server of [changed, stranger, locked]) expect(server.sandbox.has("../data/holdfast.db")).toBe(false);

  locked.sandbox.write("../authorized_keys", sandbox.read("../ssh/key.pub"));
  await holdfast.ok("machines", "connect", "locked");
});

test("a destination that begins with a dash is never taken as an option", async ({ holdfast, sandbox, machines }) => {
  const destination = `-oProxyCommand=touch\${IFS}${sandbox.project}/ran`;
  const { status, stderr } = await holdfast.cli("machines", "add", "--", "odd", destination);
  expect([status, stderr]).toEqual([1, expect.stringContaining("cannot begin with a dash")]);
  expect(await holdfast.json("machines")).toEqual([]);
  expect(sandbox.has("ran")).toBe(false);

  await holdfast.api();
  await machines.add("gpu");
  expect(sandbox.processes().find(({ command }) => command.includes("BatchMode"))?.command).toContain(" -- gpu ");
  expect((await holdfast.cli("machines", "add", "gpu", "gpu")).stderr).toContain("called gpu already");
  expect((await holdfast.cli("machines", "add", "a b", "gpu")).stderr).toContain("A machine's name is");
});

for (const [fault, script, words] of [
  ["is missing", null, "Holdfast is not installed on gpu."],
  ["is of another version", `echo; echo '{"version":"0.0.1","pid":1}'; cat`, "gpu has Holdfast 0.0.1, and this is"],
] as const) {
  test(`where the program ${fault}, it is copied over on request`, async ({ holdfast, machines }) => {
    const server = await machines.prepare("gpu");
    server.uninstall();
    if (script) server.sandbox.write(server.program, `#!/bin/sh\n${script}\n`, 0o755);
    const { stderr } = await holdfast.cli("machines", "add", "gpu", "gpu");
    expect(stderr).toContain(words);
    expect(stderr).toContain("holdfast machines install gpu");

    await holdfast.ok("machines", "install", "gpu");
    await (await startOn(holdfast, server, "Hello")).says("OK.");
  });
}

test("a machine that hangs delays no other, and what was asked of it fails in the end", async ({
  holdfast,
  machines,
}) => {
  const [stuck, fine] = [await machines.add("stuck"), await machines.add("fine")];
  const frozen = await startOn(holdfast, stuck, "Hello");
  await frozen.settled();
  stuck.freeze();
  let hasFailed = false;
  const renaming = frozen.call("update_session", { title: "Never" }).catch((error) => ((hasFailed = true), error));

  await (await startOn(holdfast, fine, "Hello")).says("OK.");
  await (await holdfast.start("Hello", { agent: "fake" })).says("OK.");
  expect(await (await holdfast.api()).call("list_sessions")).toHaveLength(3);
  expect(hasFailed).toBe(false);
  expect(await renaming).toMatchObject({ code: "unreachable" });
});

test("--on reaches that machine's agents", async ({ holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  server.sandbox.settings({ agents: { theirs: { command: fake.command } } });
  const ids = async (...args: string[]) => (await holdfast.json("agents", ...args)).map(({ id }) => id);
  expect(await ids("--on", "gpu")).toContain("theirs");
  expect(await ids()).not.toContain("theirs");
  expect((await holdfast.cli("host", "stop", "--on", "gpu")).status).toBe(2);
});

test("both hosts leave when they are idle, and no ssh stays behind", async ({ holdfast, sandbox, machines }) => {
  const here = await holdfast.api();
  const there = await (await machines.add("gpu")).holdfast.api();
  const pids = [here.hostPid, there.hostPid];
  for (const client of [here, there]) client.close();
  await until(() => !pids.some(isAlive));
  expect(sandbox.processes()).toEqual([]);
});
