import {
  agents,
  background,
  callsForUser,
  claudes,
  currentClaudes,
  expect,
  expectSameEverywhere,
  failure,
  gate,
  outcomes,
  reply,
  shell,
  states,
  test,
  textsOf,
  tool,
  until,
} from "./stories.ts";

const AFTER_BUILD = "background-continuation:task-notification:Run the build";

for (const agent of claudes) {
  test.describe(agent.title, () => {
    test("the session holds for a build, and records what the agent does once it ends", async ({ holdOn, model }) => {
      model.afterTask("Run the build", shell("echo checked", "Check the result"), "The build passed.");
      const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
      const view = await session.view();

      expect(await session.show()).toMatchObject({
        session: { status: "running", completionReason: null },
        tasks: [{ name: "Run the build", kind: "shell", state: "running", exitCode: null }],
        turns: [{ outcome: "completed" }],
      });
      expect(view.state.controls.activityLabel).toBe("Waiting on background task (1)");

      jobs[0].finish();
      const shown = await session.settled();
      expect(shown).toMatchObject({
        session: { status: "completed", completionReason: "turn_complete", resumable: false },
        hold: { holding: false },
        tasks: [{ state: "completed", exitCode: 0 }],
        turns: [{ outcome: "completed" }],
      });
      expect(reply(shown, "It is under way.").acpOrigin).toBeNull();
      expect(reply(shown, "The build passed.").acpOrigin).toBe(AFTER_BUILD);
      expect(shown.messages.findLast(({ role }) => role === "tool").acpOrigin).toBe(AFTER_BUILD);

      const rows = await expectSameEverywhere(session, view);
      expect(rows.flatMap((row) => row.divider ?? [])).toEqual([
        expect.stringMatching(/^Continued after .Run the build/),
      ]);
    });

    test("a permission asked after the turn waits for the user", async ({ holdfast, sandbox, model }) => {
      const build = sandbox.job("build");
      model.on("Start the build", background(build.command, "Run the build"), "It is under way.");
      model.afterTask("Run the build", shell("touch released.txt", "Record the release"), "Released.");
      const session = await holdfast.start("Start the build", { agent, permissions: "ask" });
      await session.answer();
      await session.holding();

      build.finish();
      await session.asks();
      const { controls, session: summary } = await session.state();
      expect(summary).toMatchObject({ status: "running", activity: "needs_answer" });
      expect(controls.requests[0].origin).toEqual({ taskNotification: true, taskName: "Run the build" });
      expect(sandbox.has("released.txt")).toBe(false);

      await session.answer();
      const shown = await session.settled();
      expect(sandbox.has("released.txt")).toBe(true);
      expect(reply(shown, "Released.").acpOrigin).toBe(AFTER_BUILD);
      expect(shown.session.completionReason).toBe("turn_complete");
    });

    test("a prompt during a continuation does not take over its rows", async ({ holdOn, model }) => {
      const midway = gate();
      model.afterTask("Run the build", ["The build passed, ", midway, "with no warnings."]);
      model.on("What is next", "Next come the tests.");
      const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
      const view = await session.view();
      jobs[0].finish();
      await session.says("The build passed,");

      await session.send("What is next?");
      midway.open();
      await session.says("Next come the tests.");
      const shown = await session.settled();

      expect(reply(shown, "with no warnings.").acpOrigin).toBe(AFTER_BUILD);
      expect(reply(shown, "Next come the tests.")).toMatchObject({ text: "Next come the tests.", acpOrigin: null });
      expect(outcomes(shown)).toEqual(["completed", "completed"]);
      await expectSameEverywhere(session, view);
    });

    test("a message during a hold goes at once to the same agent", async ({ holdOn, holdfast, model }) => {
      model.on("How is it going", "Still building.");
      const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
      const before = await holdfast.agentPids();

      await holdfast.ok("send", "--detach", session.id, "How is it going?");
      await session.says("Still building.");
      const shown = await session.holding();

      expect(outcomes(shown)).toEqual(["completed", "completed"]);
      expect(reply(shown, "Still building.").acpOrigin).toBeNull();
      expect(await holdfast.agentPids()).toEqual(before);
      expect(jobs[0].running).toBe(true);
    });

    test("a task that ends before its turn does is still followed up", async ({ holdfast, sandbox, model }) => {
      const build = sandbox.job("build");
      const lastWords = gate();
      model.on("Start the build", background(build.command, "Run the build"), [lastWords, "It is under way."]);
      model.afterTask("Run the build", "The build passed.");
      const session = await holdfast.start("Start the build", { agent });
      await lastWords.reached();
      build.finish();
      await session.task("Run the build", "completed");

      lastWords.open();
      expect(reply(await session.settled(), "The build passed.").acpOrigin).toBe(AFTER_BUILD);
    });

    test("a long foreground command is not background work", async ({ holdfast, sandbox, model }) => {
      // Claude reports a foreground command as a task once it has run for about three seconds.
      const check = sandbox.job("check", { before: "sleep 4" });
      model.on("Check it", shell(check.command, "Check the types"), "All good.");
      const session = await holdfast.start("Check it", { agent });
      await check.started();
      expect((await session.state()).hold.tasks).toEqual([]);

      check.finish();
      expect(await session.settled()).toMatchObject({ session: { completionReason: "turn_complete" }, tasks: [] });
    });
  });
}

for (const agent of [agents.claude, agents.claudeV1]) {
  test(`${agent.title} stops one of two tasks and waits on the other`, async ({ holdOn, holdfast, model }) => {
    model.afterTask("Run the tests", "The tests passed.");
    const { session, jobs } = await holdOn({ "Watch the files": {}, "Run the tests": {} }, { agent });
    const [watcher, tests] = jobs;

    await holdfast.ok("stop", session.id, "--task", (await session.task("Watch the files")).id);
    await watcher.ended();
    expect(states(await session.holding(1))).toEqual(["stopped", "running"]);
    expect(tests.running).toBe(true);

    tests.finish();
    const shown = await session.settled();
    expect(shown.session.completionReason).toBe("turn_complete");
    expect(states(shown)).toEqual(["stopped", "completed"]);
    const continued = { messages: shown.messages.filter(({ acpOrigin }) => acpOrigin) };
    expect(textsOf(continued, "assistant")).toEqual(["The tests passed."]);
  });
}

test("Claude 0.49 has no Stop for one task, and Stop waiting ends both", async ({ holdOn, holdfast }) => {
  const { session, jobs } = await holdOn({ "Watch the files": {}, "Run the tests": {} }, { agent: agents.claudeOld });
  const { tasks } = (await session.state()).hold;
  expect(tasks.map((task) => task.canStop)).toEqual([false, false]);

  const refused = await holdfast.cli("stop", session.id, "--task", tasks[0].id);
  expect(refused.status).toBe(1);
  expect(states(await session.show())).toEqual(["running", "running"]);

  await holdfast.ok("stop", session.id);
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
  for (const job of jobs) await job.ended();
});

for (const agent of [agents.codex, agents.codexV1]) {
  test(`${agent.title} works on towards a goal by itself, until it is stopped`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    // A stall of the machine between two rounds must not decide this.
    sandbox.settings({ hold: { goal_pause: "1h" } });
    const setGoal = tool("create_goal", { objective: "Leave no warning" }, "goals");
    model.on("Set yourself a goal", setGoal, "The goal is set.");
    model.on("Continue working toward", ["One warning fewer.", gate()]);
    const calls = await callsForUser(holdfast);
    const session = await holdfast.start("Set yourself a goal", { agent });

    const shown = await session.says("One warning fewer.");
    expect(shown.session.status).toBe("running");
    expect(reply(shown, "One warning fewer.").acpOrigin).toBe("background-continuation");
    expect(calls(), "news of an end between the rounds").toEqual([]);

    await holdfast.ok("stop", session.id);
    expect(outcomes(await session.settled())).toEqual(["completed"]);
  });
}

test("holdfast run streams through the hold and ends with 0", async ({ holdfast, sandbox, model }) => {
  const build = sandbox.job("build");
  model.on("Start the build", background(build.command, "Run the build"), "It is under way.");
  model.afterTask("Run the build", "The build passed.");
  const run = holdfast.spawn(["run", "--agent", "claude", "--permissions", "allow", "Start the build"]);
  await run.prints("Waiting on background task (1)");

  build.finish();
  const { status, stdout, stderr } = await run.exited;
  expect(status).toBe(0);
  expect(stdout).toMatch(/It is under way\..*The build passed\./s);
  expect(stdout + stderr).toMatch(/Continued after .Run the build/);
});

for (const agent of [agents.claude, agents.claudeV1]) {
  test(`a continuation of ${agent.title} that fails is not announced as finished`, async ({
    holdOn,
    holdfast,
    model,
  }) => {
    const calls = await callsForUser(holdfast);
    model.afterTask("Run the build", failure("Your credit balance is too low."));
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    jobs[0].finish();
    const shown = await session.settled();
    expect(states(shown)).toEqual(["completed"]);
    const news = await until(() => calls().find(({ reason }) => reason === "settled"));
    expect(news.body, JSON.stringify([shown.session, shown.messages])).not.toMatch(/^Finished/);
  });
}

for (const agent of currentClaudes) {
  test(`Stop reply on a prompt that waits behind a continuation of ${agent.title} stops both`, async ({
    holdOn,
    model,
    sandbox,
  }) => {
    const halfway = gate();
    model.afterTask("Run the build", ["It passed", halfway, " in full."]);
    model.on("Deploy it", shell("touch deployed"), "Deployed.");
    model.on("Say hello", "Hello there.");
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    jobs[0].finish();
    await session.says("It passed");
    await session.send("Deploy it");
    await session.until(({ turns }) => turns.length === 2);
    await expect.poll(() => session.sent("session/prompt")).toHaveLength(2);

    await session.stop("reply");
    expect(outcomes(await session.settled())).toEqual(["completed", "stopped"]);
    halfway.open();
    await session.send("Say hello");
    await session.until(({ turns }) => turns[2]?.outcome === "completed");
    const shown = await session.settled();
    expect(JSON.stringify(shown.messages.map(({ text }) => text))).not.toContain("ignored the Stop");
    expect(sandbox.has("deployed")).toBe(false);
  });
}
