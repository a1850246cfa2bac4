import {
  BRISK,
  callsForUser,
  currentClaudes,
  expect,
  gate,
  heardAll,
  isAlive,
  outcomes,
  reply,
  states,
  test,
  textsOf,
  until,
} from "./stories.ts";

const CLEARED = { holding: false, tasks: [], cap: null };

test("the hold's times and the policy for late requests have their documented defaults", async ({ holdfast }) => {
  const { values } = await (await holdfast.api()).call("get_settings");
  expect(values).toMatchObject({
    holdTimes: { cap: "24h", cap_warning: "5m", cap_grace: "1m", grace: "2s", warm_for: "10m" },
    warmSessions: 3,
    outOfTurn: "ask",
  });
});

test("with nothing to wait for, a session settles without any grace", async ({ holdfast, sandbox, model }) => {
  sandbox.settings({ hold: { grace: "1h", debounce: "1h" } });
  model.on("Say hello", "Hello.");
  const session = await holdfast.start("Say hello");
  expect((await session.settled()).session.completionReason).toBe("turn_complete");
});

test("an agent that has not said it is idle keeps the hold open", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  agent.endTask("build");
  agent.state("running");
  await session.task("Run the build", "completed");
  // Another session's whole hold passes meanwhile, with the same timers.
  const other = await fakeHold();
  other.agent.endTask("build");
  await other.session.settled();
  expect((await session.show()).session.status).toBe("running");

  agent.say("It passed.", "second");
  agent.state("idle");
  expect(reply(await session.settled(), "It passed.").acpOrigin).toMatch(/:Run the build$/);
});

test("a late update reopens a settled session as a continuation", async ({ holdfast, sandbox, fake }) => {
  sandbox.settings(BRISK);
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  const view = await session.view();

  (await fake.session()).say("One more thing.", "late");
  await session.says("One more thing.");
  const shown = await session.settled();
  expect(reply(shown, "One more thing.").acpOrigin).toBe("background-continuation");
  expect(outcomes(shown)).toEqual(["completed"]);
  await expect
    .poll(() => view.eventsOf("session-status-changed").map(({ session }) => session.status))
    .toContain("running");
});

test("a continuation reads Thinking and offers Stop reply, then the wait resumes", async ({ holdOn, model }) => {
  const midway = gate();
  model.afterTask("Run the build", ["It passed", midway, "."]);
  const { session, jobs } = await holdOn({ "Run the build": {}, "Run the tests": {} });
  const view = await session.view();
  expect(view.state.controls.activityLabel).toBe("Waiting on background task (2)");
  expect(view.state.controls.stops[0]).toMatchObject({
    label: "Stop waiting",
    ends: ["Run the build", "Run the tests"],
  });

  jobs[0].finish();
  await view.until(({ state }) => state.controls.activityLabel === "Thinking…");
  expect(view.state.controls.stops[0]).toMatchObject({ label: "Stop reply", ends: [] });

  midway.open();
  await view.until(({ state }) => state.controls.activityLabel === "Waiting on background task (1)");
});

test("a view that opens mid-hold has the hold in its snapshot, and hears only of changes", async ({
  fakeHold,
  holdfast,
}) => {
  const { session, agent } = await fakeHold();
  const view = await session.view();
  expect(view.events[0]).toMatchObject({
    type: "session-snapshot",
    state: { hold: { holding: true, tasks: [{ name: "Run the build" }] } },
  });
  expect(await session.call("get_session_background_hold")).toEqual(view.state.hold);

  agent.update("async_task_state_update", { asyncTaskId: "build", state: "running" });
  agent.endTask("build");
  await view.until(({ state }) => state.session.status === "completed");
  const holds = [view.events[0].state.hold, ...view.eventsOf("session-background-hold").map(({ hold }) => hold)];
  for (let at = 1; at < holds.length; at++) expect(holds[at]).not.toEqual(holds[at - 1]);
  expect(await session.call("get_session_background_hold")).toEqual(CLEARED);
  expect(await holdfast.session("unknown").call("get_session_background_hold")).toEqual(CLEARED);
});

test("a session with only a kept task is not holding, and its hold reads as cleared", async ({ fakeHold }) => {
  const { session } = await fakeHold();
  await session.keep("Run the build");
  await session.settled();
  expect(await session.call("get_session_background_hold")).toEqual(CLEARED);
});

test("a late report does not revive a task or its hold", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  agent.endTask("build");
  await session.settled();

  agent.update("async_task_progress", { asyncTaskId: "build", summary: "Nearly there" });
  agent.update("async_task_state_update", { asyncTaskId: "build", state: "running" });
  const shown = await heardAll(session, agent);
  expect(shown).toMatchObject({ session: { status: "completed" }, hold: { holding: false } });
  expect(states(shown)).toEqual(["completed"]);
});

test("a task's name is tidied and clipped in the origin, colons and all", async ({ fakeTurn, fake }) => {
  const session = await fakeTurn((agent) => agent.startTask("odd", `  lint:fix \n\t the\u0007 ${"界".repeat(80)}`));
  await session.holding();
  const agent = await fake.session();
  agent.endTask("odd");
  agent.say("Linted.", "second");

  const origin = reply(await session.says("Linted."), "Linted.").acpOrigin;
  const name = origin.replace("background-continuation:task-notification:", "");
  expect(name).toMatch(/^lint:fix the 界+…$/);
  expect([...name]).toHaveLength(64);
  expect((await session.rows()).find((row) => row.text === "Linted.").origin.taskName).toBe(name);
});

test("the list hears when a reply ends with work going on, and when the session settles", async ({
  fakeHold,
  holdfast,
}) => {
  const list = await (await holdfast.api()).subscribe({ type: "sessions" });
  const { session, agent } = await fakeHold();
  const reasons = () => list.eventsOf("attention").map(({ reason }) => reason);
  await expect.poll(reasons).toEqual(["reply_ended"]);
  expect(list.eventsOf("attention")[0].body).toMatch(/task|Run the build/);
  expect(list.eventsOf("session-background-hold").at(-1).hold.tasks).toMatchObject([{ name: "Run the build" }]);

  agent.endTask("build");
  await expect.poll(reasons).toEqual(["reply_ended", "settled"]);
  expect((await session.state()).session.unread).toBe("settled");
  await session.call("mark_session_read");
  expect((await session.state()).session.unread).toBeNull();
});

test.describe("warm agents", () => {
  for (const agent of currentClaudes) {
    test(`a silent task of ${agent.title} outlives the warm time, while an idle session gives its agent back`, async ({
      holdOn,
      holdfast,
      sandbox,
      model,
    }) => {
      sandbox.settings({ hold: { warm_for: "1s" } });
      model.afterTask("Run the build", "The build passed.");
      const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
      const holder = await holdfast.agentPids();

      await (await holdfast.start("Say hello", { agent })).settled();
      await expect.poll(() => holdfast.agentPids()).toEqual(holder);
      expect(jobs[0].running).toBe(true);

      jobs[0].finish();
      reply(await session.settled(), "The build passed.");
      await expect.poll(() => holdfast.agentPids()).toEqual([]);
    });
  }

  test("only the most recent sessions keep theirs, apart from one with an open request", async ({
    holdfast,
    sandbox,
    fake,
  }) => {
    sandbox.settings({ hold: { warm_sessions: 2 } });
    const asking = await holdfast.start("Hello", { agent: "fake", permissions: "ask" });
    await asking.settled();
    void (await fake.session()).ask("Delete the cache");
    await asking.asks();

    for (let count = 0; count < 3; count++) await (await holdfast.start("Hello", { agent: "fake" })).settled();
    await expect
      .poll(() => fake.sessions.map(({ process }) => isAlive(process.pid)))
      .toEqual([true, false, true, true]);
  });
});

test.describe("the cap", () => {
  for (const agent of currentClaudes) {
    test(`ends the tasks of ${agent.title}, says which, and offers to resume`, async ({ holdOn, holdfast }) => {
      const { session, jobs } = await holdOn({ "Run the build": {}, "Run the tests": {} }, { agent });
      const watch = holdfast.spawn(["watch", session.id]);
      await watch.prints("It is under way.");
      await session.call("update_session", { capMs: 1 });

      const shown = await session.settled();
      expect(shown.session).toMatchObject({ status: "completed", completionReason: "held_until_cap", resumable: true });
      expect(outcomes(shown)).toEqual(["completed"]);
      expect(states(shown)).toEqual(["stopped", "stopped"]);
      expect(textsOf(shown, "notice").filter((text) => /Run the build.*Run the tests/s.test(text))).toHaveLength(1);
      for (const job of jobs) await job.ended();
      expect((await session.state()).controls.nudge.text).toContain("Run the build");
      expect((await watch.exited).status).toBe(3);
    });
  }

  test("is visible, gives warning, and can be extended", async ({ fakeHold, holdfast, sandbox }) => {
    sandbox.settings({ hold: { cap: "1h", cap_warning: "59m 59s" } });
    const calls = await callsForUser(holdfast);
    const { session } = await fakeHold();
    const { state, turns } = await session.call("get_session");
    expect(state.hold.cap.endsAt / 1000).toBeCloseTo((turns[0].endedAt + 3_600_000) / 1000, -1);
    await until(() => calls().some(({ reason }) => reason === "near_cap"));

    await session.call("extend_hold", { byMs: 600_000 });
    expect((await session.state()).hold.cap.endsAt / 1000).toBeCloseTo((state.hold.cap.endsAt + 600_000) / 1000, 0);
  });

  test("stands still while a request waits for the user", async ({ fakeHold }) => {
    const { session, agent } = await fakeHold({ args: ["--cap", "1h"] });
    void agent.ask("Delete the cache");
    await session.asks();
    const { cap } = (await session.state()).hold;
    expect(cap.type).toBe("paused");
    expect((await session.state()).hold.cap).toEqual(cap);

    await session.answer();
    expect((await session.state()).hold.cap.type).toBe("running");
  });

  test("lets a continuation finish, but not for ever", async ({ fakeHold, sandbox }) => {
    for (const [capGrace, finishes] of [
      ["1h", true],
      ["200ms", false],
    ]) {
      sandbox.settings({ hold: { cap_grace: capGrace } });
      const { session, agent } = await fakeHold();
      agent.state("running");
      agent.say("Looking at it", "second");
      await session.says("Looking at it");
      await session.call("update_session", { capMs: 1 });
      if (finishes) {
        agent.say(", and done.", "second");
        expect(states(await session.says("and done."))).toEqual(["running"]);
        agent.state("idle");
      }
      expect((await session.settled()).session.completionReason).toBe("held_until_cap");
    }
  });
});
