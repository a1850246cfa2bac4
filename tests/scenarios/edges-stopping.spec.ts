import { BRISK, expect, gate, states, test, textsOf } from "./stories.ts";

test("tasks that Stop everything ends are not reported as finished when the reply completes meanwhile", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  sandbox.settings(BRISK);
  const cancelled = gate();
  fake.capabilities = { sessionCapabilities: { close: {} } };
  fake.handle("session/cancel", () => cancelled.open());
  fake.handle("session/close", () => new Promise(() => {}));
  fake.on("Start the build", async (agent) => {
    agent.startTask("build", "Run the build");
    await cancelled.pass();
  });
  const session = await holdfast.start("Start the build", { agent: "fake" });
  await session.task("Run the build", "running");

  await session.stop("everything");
  const shown = await session.settled();
  expect(states(shown)).toEqual(["stopped"]);
  expect(shown.session).toMatchObject({ completionReason: "hold_stopped", resumable: true });
});

test("a server that is kept running does not end in silence with a task that refuses to stop", async ({
  fakeHold,
  fake,
}) => {
  const { session, agent } = await fakeHold();
  agent.startTask("server", "Dev server");
  await session.holding(2);
  await session.call("keep_task_running", { taskId: "server", keep: true });
  fake.handle("_session/async_task/stop", () => ({ stopped: false }));

  await session.stop("waiting");
  const shown = await session.settled();
  expect(states(shown)).toEqual(["stopped", "stopped"]);
  expect(textsOf(shown, "notice").at(-1)).toContain("Dev server");
});

test("a task that runs on because a message overtook its Stop is not left reading as stopped", async ({
  fakeHold,
  fake,
}) => {
  const { session } = await fakeHold();
  fake.handle("_session/async_task/stop", () => ({ stopped: false }));
  await session.stop("waiting");
  await session.send("Never mind");
  await session.says("OK.");

  const shown = await session.holding();
  expect(textsOf(shown, "notice").at(-1)).toMatch(/Not stopped after all.*Run the build/);
  expect(states(shown)).toEqual(["running"]);
});

test("a helper's request calls for the user, also when the reply ends right after it", async ({ holdfast, fake }) => {
  const list = await (await holdfast.api()).subscribe({ type: "sessions" });
  fake.on("Look into it", (agent) => void agent.startHelper("search", "Search the logs").ask("Read the log?"));
  const session = await holdfast.start("Look into it", { agent: "fake", permissions: "ask" });
  await session.asks();
  await session.holding();

  expect.soft((await session.state()).session.unread).toBe("needs_answer");
  await expect.poll(() => list.eventsOf("attention").map(({ reason }) => reason)).toContain("needs_answer");
});
