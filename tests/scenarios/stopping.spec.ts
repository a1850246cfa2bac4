import {
  BRISK,
  currentClaudes,
  expect,
  gate,
  helper,
  isAlive,
  onlyHostLeft,
  outcomes,
  reply,
  shell,
  states,
  test,
  textsOf,
  until,
} from "./stories.ts";

for (const agent of currentClaudes) {
  test.describe(agent.title, () => {
    test("Stop reply leaves an earlier turn's helper running, and Stop everything ends both", async ({
      holdfast,
      sandbox,
      model,
    }) => {
      const search = sandbox.job("search");
      model.on("Have a helper look", helper("Search the logs", "Look through the logs"), "A helper is looking.");
      model.on("Look through the logs", shell(search.command), "Found it.");
      model.on("Write an essay", ["In the beginning", gate()]);
      model.on("Write a poem", ["Roses are red", gate()]);
      const session = await holdfast.start("Have a helper look", { agent });
      await session.holding();
      await search.started();

      await session.send("Write an essay");
      await session.says("In the beginning");
      await holdfast.ok("stop", session.id);
      const stopped = await session.holding();
      expect(outcomes(stopped)).toEqual(["completed", "stopped"]);
      expect(stopped.tasks).toMatchObject([{ kind: "helper", state: "running" }]);
      expect(search.running).toBe(true);

      await session.send("Write a poem");
      await session.says("Roses are red");
      const requests = model.requests.length;
      await holdfast.ok("stop", session.id, "--all");
      const shown = await session.settled();
      expect(shown.session).toMatchObject({ status: "cancelled", completionReason: "interrupted" });
      expect(states(shown)).toEqual(["stopped"]);

      // With the agent gone, nothing can start afterwards.
      await onlyHostLeft(holdfast);
      expect(model.requests).toHaveLength(requests);
      expect((await session.show()).messages).toEqual(shown.messages);
    });

    test("after a stopped turn the session holds, continues, and settles as interrupted", async ({ holdOn, model }) => {
      model.on("Write an essay", ["In the beginning", gate()]);
      model.afterTask("Run the build", "The build passed.");
      const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
      await session.send("Write an essay");
      await session.says("In the beginning");
      await session.stop("reply");
      await session.holding();

      jobs[0].finish();
      const shown = await session.settled();
      expect(reply(shown, "The build passed.").acpOrigin).toMatch(/:Run the build$/);
      expect(shown.session).toMatchObject({ status: "cancelled", completionReason: "interrupted" });
    });

    test("Stop reply during a continuation ends that alone", async ({ holdOn, model }) => {
      model.afterTask("Run the build", ["It passed, and moreover", gate()]);
      model.afterTask("Run the tests", "The tests passed.");
      const { session, jobs } = await holdOn({ "Run the build": {}, "Run the tests": {} }, { agent });
      const view = await session.view();
      jobs[0].finish();
      await session.says("and moreover");

      await session.stop("reply");
      await view.until(({ state }) => state.controls.activityLabel === "Waiting on background task (1)");
      expect(jobs[1].running).toBe(true);

      jobs[1].finish();
      const shown = await session.settled();
      expect(reply(shown, "The tests passed.").acpOrigin).toMatch(/:Run the tests$/);
      expect(outcomes(shown)).toEqual(["completed"]);
      expect(shown.session.status).toBe("completed");
    });

    test("Stop waiting ends the tasks and leaves the turn completed", async ({ holdOn, holdfast }) => {
      const { session, jobs } = await holdOn({ "Run the build": {}, "Run the tests": {} }, { agent });
      await holdfast.ok("stop", session.id);

      const shown = await session.settled();
      expect(shown.session).toMatchObject({ status: "completed", completionReason: "hold_stopped", resumable: true });
      expect(outcomes(shown)).toEqual(["completed"]);
      expect(states(shown)).toEqual(["stopped", "stopped"]);
      for (const job of jobs) await job.ended();
    });

    test("stopping a task ends a grandchild that ignores SIGTERM, and spares its sibling", async ({
      holdOn,
      sandbox,
    }) => {
      const grandchild = sandbox.job("stubborn", { before: "trap '' TERM HUP INT" });
      const { session, jobs } = await holdOn(
        { "Watch the files": { before: `setsid ${grandchild.command} &` }, "Run the tests": {} },
        { agent },
      );
      await grandchild.started();

      const taskId = (await session.task("Watch the files")).id;
      await session.call("stop_session_async_task", { taskId });
      const task = await until(
        async () => (await session.call("get_session")).tasks.find(({ id }) => id === taskId),
        (task) => task.state === "stopped" || task.notice,
      );
      if (grandchild.running) expect(task.notice, "the row's word on what still runs").toMatch(/confirm/);
      expect(jobs[1].running).toBe(true);
      await session.task("Run the tests", "running");
    });
  });
}

test("a Stop reply that arrives after its turn has ended stops nothing", async ({ fakeHold, fake }) => {
  const { session } = await fakeHold();
  await session.call("cancel_session", { scope: "reply", turn: 1 });
  expect(await session.show()).toMatchObject({ hold: { holding: true }, turns: [{ outcome: "completed" }] });

  const working = gate();
  fake.on("Go on", () => working.pass());
  await session.call("edit_queue", { edit: { type: "resume" } });
  await session.send("Go on");
  await working.reached();
  await session.call("cancel_session", { scope: "reply", turn: 1 });
  working.open();
  const shown = await session.holding();
  expect(outcomes(shown)).toEqual(["completed", "completed"]);
  expect(fake.calls("session/cancel")).toEqual([]);
  expect(fake.calls("_session/async_task/stop")).toEqual([]);
});

test("a Stop of a settled session leaves it as it is", async ({ holdfast, fake: _fake }) => {
  const session = await holdfast.start("Hello", { agent: "fake" });
  const before = await session.settled();
  await session.stop("everything");
  expect(await session.show()).toMatchObject({ session: { completionReason: "turn_complete" }, turns: before.turns });
});

test("a task reads stopping until it really ends", async ({ fakeHold, fake }) => {
  fake.handle("_session/async_task/stop", () => ({ stopped: true }));
  const { session, agent } = await fakeHold();
  await session.call("stop_session_async_task", { taskId: "build" });
  await until(() => session.frames().some(({ frame }) => frame.result?.stopped));
  expect(states(await session.show())).toEqual(["stopping"]);

  agent.endTask("build", "killed");
  expect(states(await session.settled())).toEqual(["stopped"]);
});

const refusals = {
  "a refusal": () => ({ stopped: false }),
  "an error": () => Promise.reject({ code: -32603, message: "The shell is busy" }),
};
for (const [kind, refuse] of Object.entries(refusals)) {
  test(`${kind} restores a task's Stop, with a notice on its row until the next click`, async ({ fakeHold, fake }) => {
    fake.handle("_session/async_task/stop", refuse);
    const { session } = await fakeHold();
    const view = await session.view();
    const rows = await session.rows();

    await session.call("stop_session_async_task", { taskId: "build" });
    await view.until(({ state }) => state.hold.tasks[0].notice);
    expect(view.state.hold.tasks).toMatchObject([{ state: "running", canStop: true }]);
    expect(await session.rows()).toEqual(rows);

    fake.handle("_session/async_task/stop", () => gate().pass());
    await session.call("stop_session_async_task", { taskId: "build" });
    expect((await session.state()).hold.tasks).toMatchObject([{ state: "stopping", notice: null }]);
  });
}

test("a refusal is not shown for a task that has ended meanwhile", async ({ fakeHold, fake }) => {
  const { session, agent } = await fakeHold();
  fake.handle("_session/async_task/stop", () => {
    agent.endTask("build");
    return { stopped: false };
  });
  await session.call("stop_session_async_task", { taskId: "build" });
  await session.settled();
  expect((await session.call("get_session")).tasks).toMatchObject([{ state: "completed", notice: null }]);
});

test("an agent that ignores a cancel is ended, the transcript says so, and the next message works", async ({
  holdfast,
  fake,
}) => {
  fake.handle("session/cancel", () => {});
  fake.on("Never stop", () => gate().pass());
  const session = await holdfast.start("Never stop", { agent: "fake" });
  const { pid } = (await fake.session()).process;

  await session.stop();
  const shown = await session.settled();
  expect(shown.session.completionReason).toBe("interrupted");
  expect(textsOf(shown, "notice").join("\n")).toMatch(/ended|closed/);
  await until(() => !isAlive(pid));

  expect(await holdfast.ok("send", session.id, "Hello again")).toContain("OK.");
});

test("if that would end tasks, Force stop is offered and names them", async ({ fakeHold, fake }) => {
  fake.handle("session/cancel", () => {});
  const endless = gate();
  fake.on("Never stop", () => endless.pass());
  const { session, agent } = await fakeHold();
  const view = await session.view();
  await session.send("Never stop");
  await endless.reached();

  await session.stop("reply");
  const force = () => view.state.controls.stops.find(({ label }) => label === "Force stop");
  await view.until(force);
  expect(force().ends).toEqual(["Run the build"]);
  expect(isAlive(agent.process.pid)).toBe(true);

  await session.stop(force().scope);
  expect((await session.settled()).session.completionReason).toBe("interrupted");
  await until(() => !isAlive(agent.process.pid));
});

test("tasks that Stop everything ends are not reported as finished when the reply completes meanwhile", async ({
  fakeTurn,
  sandbox,
  fake,
}) => {
  sandbox.settings(BRISK);
  const cancelled = gate();
  fake.capabilities = { sessionCapabilities: { close: {} } };
  fake.handle("session/cancel", () => cancelled.open());
  fake.handle("session/close", () => new Promise(() => {}));
  const session = await fakeTurn(async (agent) => {
    agent.startTask("build", "Run the build");
    await cancelled.pass();
  });
  await session.task("Run the build", "running");

  await session.stop("everything");
  const shown = await session.settled();
  expect(states(shown)).toEqual(["stopped"]);
  expect(shown.session).toMatchObject({ completionReason: "hold_stopped", resumable: true });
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

test("deleting a session has ended its work by the time that it returns", async ({ holdOn, holdfast }) => {
  const { session, jobs } = await holdOn({ "Run the build": { before: "trap '' TERM" } });
  await holdfast.ok("delete", session.id);
  expect([jobs[0].running, await holdfast.agentPids()]).toEqual([false, []]);
});
