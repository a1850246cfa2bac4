import { expect, gate, test } from "../harness/index.ts";

async function holdingTwo(holdfast, fake, args: string[] = []) {
  fake.on("Start both", (agent) => {
    agent.startTask("build-1", "Run the build");
    agent.startTask("bench-1", "Run the benchmarks");
    agent.say("Both are running.");
  });
  const session = await holdfast.start("Start both", { agent: "fake", permissions: "ask", args });
  await session.holding(2);
  return { session, id: session.id.slice(0, 8), agent: await fake.session() };
}

const states = async (session) => (await session.show()).tasks.map(({ state }) => state);

test("show --json has the public format", async ({ holdfast, fake }) => {
  const { session, id, agent } = await holdingTwo(holdfast, fake);
  await holdfast.ok("send", "--after-background", "--detach", id, "Then deploy");
  agent.endTask("build-1", "failed");
  agent.exit("build-1", 3);
  agent.say("The build failed.", "continuation");
  void agent.ask("Try again?");
  await session.asks();

  const shown = await holdfast.json("show", id);
  expect(shown).toMatchObject({
    session: { id: session.id, status: "running", completionReason: null, resumable: false },
    hold: { holding: true },
    tasks: [
      { id: "build-1", name: "Run the build", kind: "shell", state: "failed", exitCode: 3 },
      { id: "bench-1", name: "Run the benchmarks", kind: "shell", state: "running", exitCode: null },
    ],
    requests: [{ id: expect.any(String), title: "Try again?", options: [{ id: "allow", kind: "allow_once" }, {}, {}] }],
    queue: [{ text: "Then deploy" }],
    turns: [{ outcome: "completed" }],
  });
  expect(shown.messages.slice(0, 5)).toMatchObject([
    { role: "user", text: "Start both", acpOrigin: null },
    { role: "tool", acpOrigin: null },
    { role: "tool", acpOrigin: null },
    { role: "assistant", text: "Both are running.", acpOrigin: null },
    {
      role: "assistant",
      text: "The build failed.",
      acpOrigin: "background-continuation:task-notification:Run the build",
    },
  ]);

  const text = await holdfast.ok("show", id);
  for (const part of ["> Start both", "Continued after", "exit 3", "Then deploy", `holdfast answer ${id} allow`]) {
    expect(text).toContain(part);
  }
});

test("show reads a long transcript to its end, and a helper's only when asked", async ({ holdfast, fake }) => {
  fake.on("Work", (agent) => {
    agent.startHelper("reviewer", "Review").say("The helper's words.");
    agent.endHelper("reviewer");
    for (let step = 0; step < 1200; step++) agent.tool(`step-${step}`, {});
  });
  const session = await holdfast.start("Work", { agent: "fake" });
  const texts = (await session.settled()).messages.map(({ text }) => text);
  expect(texts.filter((text) => text.startsWith("step-"))).toHaveLength(1200);
  expect(texts).not.toContain("The helper's words.");
  const { messages } = await holdfast.json("show", session.id, "--helper", "rev");
  expect(messages.at(-1)).toMatchObject({ role: "assistant", text: "The helper's words." });
  expect((await holdfast.cli("output", session.id, "rev")).stderr).toContain("--helper reviewer");
});

test("list, rename and delete", async ({ holdfast, fake }) => {
  expect(await holdfast.cli("list")).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining("demo") });
  const { session, id } = await holdingTwo(holdfast, fake);
  await holdfast.ok("rename", id, "Nightly 构建");
  expect(await holdfast.ok("list")).toMatch(
    new RegExp(`^ID .*\n${id} +running +Fake +\\w+ ago +Nightly 构建 +Waiting`),
  );

  await session.call("update_session", { archived: true });
  expect(await holdfast.json("list")).toEqual([]);
  expect(await holdfast.json("list", "--all")).toMatchObject([{ id: session.id, title: "Nightly 构建" }]);

  await holdfast.ok("delete", id);
  expect(await holdfast.json("list", "--all")).toEqual([]);
});

test("stop ends one task by a short id, and then the wait", async ({ holdfast, fake }) => {
  const { session, id } = await holdingTwo(holdfast, fake);
  const ambiguous = await holdfast.cli("stop", id, "--task", "b");
  expect(ambiguous).toMatchObject({ status: 1, stderr: expect.stringMatching(/build-1, bench-1|bench-1, build-1/) });
  await holdfast.ok("stop", id, "--task", "bu");
  await expect.poll(() => states(session)).toEqual(["stopped", "running"]);

  expect((await holdfast.cli("stop", id)).stderr).toBe("Stop waiting, which ends: Run the benchmarks\n");
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
  expect((await holdfast.cli("watch", id)).status).toBe(3);
  expect(await holdfast.cli("stop", id)).toMatchObject({ status: 0, stderr: "Nothing is running.\n" });
});

test("stop during a turn spares the tasks, and --all does not", async ({ holdfast, fake }) => {
  const { session, id } = await holdingTwo(holdfast, fake);
  fake.on("Talk", (agent) => (agent.say("Well"), gate().pass()));
  await holdfast.ok("send", "--detach", id, "Talk");
  await session.says("Well");
  await holdfast.ok("stop", id);
  await session.until(({ turns }) => turns[1].outcome === "stopped");
  expect(await states(session)).toEqual(["running", "running"]);

  await holdfast.ok("stop", id, "--all");
  await session.settled();
  expect(await states(session)).not.toContain("running");
});

test("a refused Stop is an error", async ({ holdfast, fake }) => {
  const { id } = await holdingTwo(holdfast, fake);
  fake.handle("_session/async_task/stop", () => ({ stopped: false }));
  const { status, stderr } = await holdfast.cli("stop", id, "--task", "build");
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringContaining("“Run the build” is still running"),
  });
});

test("output prints what there is, and --follow each line once until the end", async ({ holdfast, fake }) => {
  const { id, agent } = await holdingTwo(holdfast, fake);
  agent.output("build-1", "\x1b[32mcompiling\x1b[0m\n10%");
  await expect.poll(() => holdfast.ok("output", id, "build")).toBe("compiling\n10%");
  expect(await holdfast.json("output", id, "build")).toMatchObject({ text: "compiling\n10%", live: true });

  const following = holdfast.spawn(["output", id, "build", "--follow"]);
  await following.prints("compiling");
  const lines = Array.from({ length: 100 }, (_, number) => `line ${number}\n`).join("");
  agent.output("build-1", `\r100%\n${lines}`);
  await following.prints("line 99");
  agent.output("build-1", "done");
  agent.endTask("build-1");
  expect(await following.exited).toMatchObject({ status: 0, stdout: `compiling\n100%\n${lines}done` });
});

test("extend moves the cap", async ({ holdfast, fake }) => {
  const { session, id } = await holdingTwo(holdfast, fake, ["--cap", "10m"]);
  const cap = async () => (await session.show()).hold.cap.endsAt;
  const before = await cap();
  expect((await holdfast.cli("extend", id, "2h")).stderr).toMatch(/^The wait ends in 2h \d+m/);
  expect(((await cap()) - before) / 60_000).toBeCloseTo(120, 0);
});

test("keep lets the session settle around its tasks", async ({ holdfast, fake }) => {
  const { session, id } = await holdingTwo(holdfast, fake);
  await holdfast.ok("keep", id, "build");
  await holdfast.ok("keep", id, "build", "--off");
  expect((await session.task("build")).keepRunning).toBe(false);
  await holdfast.ok("keep", id, "build");
  await holdfast.ok("keep", id, "bench");
  const { status, stderr } = await holdfast.cli("watch", id);
  expect(status).toBe(0);
  expect(stderr).toContain(`“Run the build” is still running. Stop it with: holdfast stop ${id} --task build-1`);
});

test("the queue is listed, edited, reordered, paused and resumed", async ({ holdfast, fake }) => {
  const turn = gate();
  fake.on("Begin", () => turn.pass());
  const session = await holdfast.start("Begin", { agent: "fake" });
  const queue = (...args: string[]) => holdfast.ok("queue", session.id, ...args);
  await turn.reached();
  for (const text of ["one", "two", "three"]) await holdfast.ok("send", "--detach", session.id, text);

  await queue("edit", "2", "TWO");
  await queue("remove", "1");
  await queue("move", "2", "1");
  await queue("pause");
  expect(await queue()).toBe("1.  after the turn  three\n2.  after the turn  TWO\n");
  expect((await holdfast.cli("queue", session.id, "remove", "3")).stderr).toContain("the queue holds 2");
  turn.open();
  expect((await holdfast.cli("watch", session.id)).stderr).toContain("The queue is paused with 2 unsent");

  await queue("resume");
  await expect
    .poll(() => fake.calls("session/prompt").map(({ prompt }) => prompt[0].text))
    .toEqual(["Begin", "three", "TWO"]);
  expect(await holdfast.json("queue", session.id)).toEqual({ items: [], paused: false });
});

test("an option is set at the start, listed and changed", async ({ holdfast, fake }) => {
  const options = ["small", "medium", "large"].map((value) => ({ value, name: value }));
  const offer = (currentValue) => [{ id: "model", name: "Model", type: "select", currentValue, options }];
  fake.handle("session/new", ({ cwd }, process) => ({
    sessionId: fake.open(process, "one", cwd).id,
    configOptions: offer("small"),
  }));
  fake.handle("session/set_config_option", ({ value }) => ({ configOptions: offer(value) }));
  const session = await holdfast.start("Hello", { agent: "fake", args: ["--option", "model=medium"] });
  await session.settled();
  expect(await holdfast.ok("option", session.id)).toMatch(/\nmodel +medium +small, medium, large\n$/);

  await holdfast.ok("option", session.id, "model=large");
  await expect
    .poll(() => fake.calls("session/set_config_option").map(({ value }) => value))
    .toEqual(["medium", "large"]);
  expect((await holdfast.cli("option", session.id, "colour=red")).status).toBe(1);
});
