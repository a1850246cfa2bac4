import { background, expect, gate, isAlive, message, until } from "../harness/index.ts";
import { copied, startOn, test } from "../machines/index.ts";

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}`);

test("work goes on with the link cut and this host killed, and is all there afterwards", async ({
  holdfast,
  machines,
  model,
}) => {
  const server = await machines.add("gpu");
  const build = server.sandbox.job("build", { before: "seq 1 100", after: "seq 101 200" });
  const watch = server.sandbox.job("watch");
  const start = [background(build.command, "Run the build"), background(watch.command, "Watch the files")];
  model.on("Start both", start, "Started.");
  model.afterTask("Run the build", "The build is done.");
  model.afterTask("Watch the files", "The watcher has stopped.");
  const session = await startOn(holdfast, server, "Start both", { agent: "claude" });
  await session.holding(2);
  const task = await session.task("Run the build");
  const output = async () => (await holdfast.ok("output", session.id, task.id)).trim().split("\n");
  await until(output, (lines) => lines.includes("100"));
  const agents = await server.holdfast.agentPids();
  expect(agents).toHaveLength(1);

  server.cut();
  await holdfast.killHost();
  build.finish();
  await server.holdfast.session(session.id).says("The build is done.");
  await machines.bringBack(server);

  expect(await server.holdfast.agentPids()).toEqual(agents);
  expect(await output()).toEqual(numbers(1, 200));
  const { messages } = await session.says("The build is done.");
  expect(messages.find(({ text }) => text === "The build is done.").acpOrigin).toMatch(/^background-continuation/);
  await holdfast.ok("stop", session.id, "--task", (await session.task("Watch the files")).id);
  await watch.ended();
  expect((await session.settled()).session.completionReason).toBe("turn_complete");

  await copied(holdfast, "build is done");
  server.cut();
  await machines.link("gpu", "down");
  expect(await output()).toEqual(numbers(1, 200));
});

test("permissions, the queue, uploads and folders work there as they do here", async ({
  holdfast,
  sandbox,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Clean up", async (agent) => agent.say(`You said ${await agent.ask("Delete the cache?")}.`));
  const session = await startOn(holdfast, server, "Clean up", { permissions: "ask" });
  await session.asks();
  await holdfast.ok("send", "--detach", "--attach", sandbox.write("notes.txt", "From the laptop"), session.id, "Next");
  expect((await session.show()).queue).toMatchObject([{ text: "Next" }]);
  await session.answer();
  await session.says("You said allow.");
  await session.says("OK.");
  expect(server.sandbox.has("../data/attachments")).toBe(true);
  expect(sandbox.has("../data/attachments")).toBe(false);

  const request = { method: "list_folders", params: { path: "" } } as const;
  const folder = await (await holdfast.api()).call("on_machine", { machine: "gpu", request });
  expect(folder).toMatchObject({ path: server.sandbox.home });
});

test("a turn's diff is read from the repository there", async ({ holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  await server.sandbox.spawn("git", ["init"]).exited;
  fake.on("Write", () => void server.sandbox.write("sweep.py", "rate = 0.1\n"));
  const session = await startOn(holdfast, server, "Write it");
  await session.settled();
  const read = () => session.call("read_patch", { stretch: { type: "turn", number: 1 } });
  expect(atob(await read())).toContain("+rate = 0.1");

  // Both machines are one here, so a copy that ran git on the folder that it names would succeed.
  await server.copiedWhole(session.id);
  server.cut();
  await machines.link("gpu", "down");
  await expect(read()).rejects.toMatchObject({ code: "unreachable" });
  const files = session.call("find_files", { cwd: server.sandbox.project, query: "", rescan: true });
  await expect(files).rejects.toMatchObject({ code: "unreachable" });
});

test("a view outlives the link, claims nothing while it is down, and reconnects by itself", async ({
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Build", (agent) => agent.startTask("build", "Run the build"));
  const session = await startOn(holdfast, server, "Build");
  await session.holding();
  const view = await session.view();
  await view.until(({ state }) => state.hold.holding);
  const watcher = holdfast.spawn(["watch", session.id]);
  await watcher.prints("Waiting on background task");
  await copied(holdfast, "build.sh");

  server.cut();
  await view.until(({ state }) => state.session.remote?.state === "down");
  expect(view.state).toMatchObject({
    session: { activity: "idle", statusLine: "Last seen: Waiting on 1 task" },
    hold: { holding: false, tasks: [] },
    controls: { stops: [] },
  });
  expect(view.rows.at(-2)?.body).toMatchObject({ command: { badge: "last seen running" } });
  expect(await holdfast.ok("export", session.id)).toContain("last seen running");
  await expect(session.stop()).rejects.toMatchObject({ code: "unreachable" });
  await watcher.prints("Waiting for gpu…");

  const agent = await fake.session();
  agent.endTask("build");
  agent.say("It passed.");
  server.plug();
  await view.until(
    ({ rows, state }) => state.session.status === "completed" && rows.some(({ text }) => text === "It passed."),
  );
  const { status, stdout } = await watcher.exited;
  expect([status, stdout.match(/It passed/g)]).toEqual([0, ["It passed"]]);
});

test("with the machine down the copy is read and searched, and a message is kept and sent once", async ({
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Explain", (agent) => agent.say("The lock was taken late."));
  const session = await startOn(holdfast, server, "Explain");
  await session.settled();
  await copied(holdfast, "lock late");
  server.cut();
  const cutAt = Date.now();
  await holdfast.killHost();

  expect(await holdfast.ok("show", session.id)).toMatch(/This is a copy from \d+s ago.[^]*The lock was taken late/);
  const { remote } = (await session.show()).session;
  expect(remote.state).toBe("down");
  expect(remote.copiedAt).toBeLessThanOrEqual(cutAt);
  expect(await holdfast.ok("search", "lock")).toContain(session.id.slice(0, 8));
  expect(await holdfast.ok("export", session.id)).toContain("The lock was taken late.");

  expect((await holdfast.cli("send", "--detach", session.id, "First")).stderr).toContain("Your message is kept");
  const [second, dropped] = [message("Secnd"), message("Never mind")];
  for (const each of [second, second, dropped])
    await session.call("send_message", { message: each, delivery: "after_turn" });
  await session.call("edit_queue", { edit: { type: "rewrite", id: second.id, text: "Second" } });
  await session.call("edit_queue", { edit: { type: "remove", id: dropped.id } });
  await holdfast.killHost();
  expect((await session.show()).queue).toMatchObject([{ text: "First" }, { text: "Second" }]);

  // Nothing but the kept messages holds the host now.
  const { pid } = await holdfast.json("host", "status");
  server.plug();
  await until(() => !isAlive(pid));
  await session.until(({ turns, session }) => turns.length === 3 && session.status === "completed");
  expect(fake.calls("session/prompt").map(({ prompt }) => prompt[0].text)).toEqual(["Explain", "First", "Second"]);
});

test("a message whose answer was lost with the link arrives once", async ({ holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "Hello");
  await session.settled();
  await server.copiedWhole(session.id);
  server.freeze("answers");
  const sent = session.send("Only once");
  await until(() => fake.calls("session/prompt").length === 2);
  server.cut();
  await sent;
  await machines.link("gpu", "down");
  expect((await session.show()).queue).toMatchObject([{ text: "Only once", sending: true }]);

  await machines.bringBack(server);
  const { turns } = await session.until(({ queue, session }) => queue.length === 0 && session.status === "completed");
  expect([turns.length, fake.calls("session/prompt").length]).toEqual([2, 2]);
});

test("the copy catches up by position, changes to old rows and helpers included", async ({
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  const streaming = gate();
  fake.on("Read", (agent) => numbers(1, 600).forEach((n) => agent.tool(`read-${n}`, { title: `Read file ${n}` })));
  fake.on("Go on", async (agent) => {
    agent.updateTool("read-3", { title: "Read the changed file" });
    agent.startHelper("scout", "Scout").say("The scout reports.");
    agent.say("Half of");
    await streaming.pass();
    agent.say(" the answer.");
    agent.endHelper("scout");
  });
  const session = await startOn(holdfast, server, "Read");
  await session.settled();
  await copied(holdfast, '"Read file 600"');

  server.cut();
  const there = server.holdfast.session(session.id);
  await there.send("Go on");
  await there.says("Half of");
  server.forgetTraffic();
  await machines.bringBack(server);
  await copied(holdfast, '"Half of"');
  streaming.open();
  await there.settled();
  await server.copiedWhole(session.id);
  expect(server.answers()).not.toContain("Read file 300");

  const helper = (await there.task("Scout")).id;
  server.cut();
  await machines.link("gpu", "down");
  expect(await session.rows()).toEqual(await there.rows());
  expect(await session.rows({ helper })).toEqual(await there.rows({ helper }));
});

test("with no copy, it says that the session could not be read", async ({ holdfast, machines }) => {
  const server = await machines.add("gpu");
  server.holdBack("read_copy");
  const session = await startOn(holdfast, server, "Hello");
  server.cut();
  await machines.link("gpu", "down");
  expect((await holdfast.cli("show", session.id)).stderr).toContain("could not be read, and this machine has no copy");
  const view = await session.view();
  expect([view.state.session.remote, view.rows]).toMatchObject([{ state: "down", copiedAt: null }, []]);
});

test("Find in the copy has a row that changed after it was first copied", async ({ holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  const reading = gate();
  fake.on("Read", async (agent) => {
    agent.tool("read", { title: "Read a file" });
    agent.tool("list", { title: "List the parser's tests" });
    await reading.pass();
    agent.updateTool("read", { title: "Read the parser" });
    await gate().pass();
  });
  const session = await startOn(holdfast, server, "Read");
  await copied(holdfast, '"List the parser"');
  reading.open();
  await copied(holdfast, '"Read the parser"');
  const find = () => session.call("find_in_session", { helper: null, text: "the parser", upTo: null });
  const there = await find();
  expect(there.matches).toHaveLength(2);

  server.cut();
  await machines.link("gpu", "down");
  expect(await find()).toEqual(there);
});

test("a session is queued behind one on another machine by its id alone", async ({ holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  const working = gate();
  fake.on("First", () => working.pass());
  const ahead = await startOn(holdfast, server, "First");
  await working.reached();
  const behind = await holdfast.start("Second", { agent: "fake", args: ["--after", ahead.id] });
  expect((await behind.show()).session).toMatchObject({ status: "queued", remote: { machine: "gpu" } });
  working.open();
  await behind.says("OK.");
});

test("trust with --on is about that machine's folder", async ({ holdfast, machines }) => {
  const server = await machines.add("gpu");
  server.sandbox.write(`${server.sandbox.home}/trainer/.holdfast.toml`, '[hooks]\non_complete = "make check"\n');
  await server.sandbox.spawn("git", ["init", `${server.sandbox.home}/trainer`]).exited;
  await holdfast.ok("trust", "--on", "gpu", "--yes", "trainer");
  expect(await server.holdfast.json("trust", `${server.sandbox.home}/trainer`)).toMatchObject([{ trusted: true }]);
});

test("a remote turn is undone and redone there, and a remote session gets a worktree there", async ({
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  const git = (...args: string[]) => server.sandbox.spawn("git", args).exited;
  await git("init");
  await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start");
  fake.on("Write", () => void server.sandbox.write("sweep.py", "rate = 0.1\n"));
  const session = await startOn(holdfast, server, "Write it");
  await session.settled();

  await holdfast.ok("undo", session.id, "--yes");
  expect(server.sandbox.has("sweep.py")).toBe(false);
  await holdfast.ok("undo", session.id, "--redo");
  expect(server.sandbox.has("sweep.py")).toBe(true);

  const args = ["--on", "gpu", "--cwd", server.sandbox.project, "--worktree"];
  const apart = await (await holdfast.start("Look around", { agent: "fake", args })).settled();
  expect((await git("worktree", "list")).stdout).toContain(apart.session.cwd);
  expect(apart.session.cwd).not.toBe(server.sandbox.project);
});
