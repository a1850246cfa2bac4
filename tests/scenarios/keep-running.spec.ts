// A task that is marked Keep running, and everything that must spare it.
import { agents, background, expect, gate, helper, rowsOf, shell, states, test, textsOf, until } from "./stories.ts";

test("a dev server that is kept running outlives the hold, the cap and the warm time", async ({
  holdOn,
  holdfast,
  sandbox,
}) => {
  sandbox.settings({ hold: { warm_for: "500ms" } });
  const server = { before: "echo 'Listening on http://localhost:5173/'" };
  const { session, jobs } = await holdOn({ "Serve the app": server, "Run the build": {} });
  const taskId = (await session.task("Serve the app")).id;
  await session.call("keep_task_running", { taskId, keep: true });
  await session.call("update_session", { capMs: 1 });
  expect(states(await session.settled())).toEqual(["running", "stopped"]);

  const holder = await holdfast.agentPids();
  await (await holdfast.start("Say hello")).settled();
  await expect.poll(() => holdfast.agentPids()).toEqual(holder);
  expect(jobs[0].running).toBe(true);
  await expect
    .poll(async () => (await session.state()).hold)
    .toMatchObject({
      holding: false,
      tasks: [{ name: "Serve the app", keepRunning: true, url: "http://localhost:5173/" }],
    });

  await holdfast.ok("stop", session.id, "--task", taskId);
  await jobs[0].ended();
  await until(async () => (await holdfast.agentPids()).length === 0);
  expect(rowsOf(await session.rows(), "footer")).toHaveLength(1);
});

for (const agent of [agents.claude, agents.codex]) {
  test(`a dev server of ${agent.title} that is kept running outlives Stop waiting`, async ({ holdOn }) => {
    const { session, jobs } = await holdOn({ "Dev server": {}, "Run the build": {} }, { agent });
    const server = (await session.call("get_session")).tasks.find(({ name }) => /dev.server/i.test(name));
    await session.call("keep_task_running", { taskId: server.id, keep: true });
    await session.stop("waiting");
    await jobs[1].ended();
    expect(states(await session.settled())).toEqual(["running", "stopped"]);
    expect(jobs[0].running).toBe(true);
  });
}

test("Stop waiting on a helper beside a kept server starts no new work", async ({ holdfast, sandbox, model }) => {
  const [server, search] = [sandbox.job("server"), sandbox.job("search")];
  const steps = [background(server.command, "Dev server"), helper("Search the logs", "Look through the logs")];
  model.on("Start the work", ...steps, "It is under way.");
  model.on("Look through the logs", shell(search.command), "Found it.");
  model.afterTask("Search the logs", shell("touch carried-on"), "I did it myself.");
  // With no script of its own, this prompt would get the reply that the cancelled continuation had not yet had.
  model.on("Say hello", "Hello.");
  const session = await holdfast.start("Start the work");
  await session.holding(2);
  await search.started();
  await session.keep("Dev server");

  await session.stop("waiting");
  await session.settled();
  await session.send("Say hello");
  const shown = await session.until(({ turns, session }) => turns.length === 2 && session.status !== "running");
  expect(sandbox.has("carried-on"), JSON.stringify(shown.messages.map(({ text }) => text))).toBe(false);
  expect(server.running).toBe(true);
});

test("a task that Claude 0.49 cannot stop is ended by its processes, and the server stays", async ({
  holdOn,
  model,
}) => {
  // Claude wakes when the shell dies. Unless that is cancelled, it stays at this gate and the session never settles.
  model.afterTask("Run the build", [gate(), "I will run it again."]);
  const { session, jobs } = await holdOn({ "Dev server": {}, "Run the build": {} }, { agent: agents.claudeOld });
  await session.keep("Dev server");
  await session.stop("waiting");

  const shown = await session.settled();
  expect([shown.session.completionReason, states(shown)]).toEqual(["hold_stopped", ["running", "stopped"]]);
  expect([jobs[0].running, jobs[1].running]).toEqual([true, false]);
  await expect.poll(() => session.sent("session/cancel")).toHaveLength(1);
});

test("a task that nothing can stop alone is left beside the server, and the transcript says so", async ({
  fakeHold,
  fake,
}) => {
  const { session, agent } = await fakeHold();
  agent.startTask("server", "Dev server");
  await session.keep("Dev server");
  fake.handle("_session/async_task/stop", () => ({ stopped: false }));

  await session.stop("waiting");
  const shown = await session.settled();
  expect([shown.session.completionReason, states(shown)]).toEqual(["hold_stopped", ["running", "running"]]);
  expect(textsOf(shown, "notice").at(-1)).toMatch(/still running: .Run the build.*Dev server.*Stop everything/);

  await session.stop("everything");
  await session.until((shown) => states(shown).join() === "stopped,stopped");
});
