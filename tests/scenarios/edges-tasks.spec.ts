import {
  agents,
  currentClaudes,
  expect,
  gate,
  kill,
  outcomes,
  reply,
  shell,
  states,
  test,
  textsOf,
  tool,
} from "./stories.ts";

for (const agent of currentClaudes) {
  test(`a task that ${agent.title} stops by itself reads stopped`, async ({ holdOn, model }) => {
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    const [, id] = /tasks\/(\w+)\.output/.exec(JSON.stringify(model.requests))!;
    model.on("Drop the build", tool("TaskStop", { task_id: id }), "It is dropped.");
    await session.send("Drop the build");
    await jobs[0].ended();
    expect(states(await session.settled())).toEqual(["stopped"]);
  });

  test(`a task of ${agent.title} that is killed from outside does not read finished`, async ({ holdOn, model }) => {
    model.afterTask("Run the build", "It died.");
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    kill(jobs[0].pid!);
    await session.settled();
    expect((await session.task("Run the build")).state).toBe("failed");
  });

  test(`Send now while ${agent.title} waits for a permission reaches it once`, async ({ holdfast, model }) => {
    model.on("Make the file", shell("touch made"), "Made.");
    model.on("Change of plan", "Understood.");
    const session = await holdfast.start("Make the file", { agent, permissions: "ask" });
    await session.asks();
    await session.send("Change of plan", "now");
    await session.answer();

    const shown = await session.settled();
    reply(shown, "Understood.");
    expect(outcomes(shown)).toEqual(["completed"]);
  });

  test(`a Send now that ${agent.title} has not yet taken is kept or shown after a Stop`, async ({
    holdfast,
    model,
    sandbox,
  }) => {
    const build = sandbox.job("build");
    model.on("Build it", shell(build.command), "Built.");
    model.on("Change of plan", "Understood.");
    const session = await holdfast.start("Build it", { agent, permissions: "ask" });
    await session.asks();
    await session.send("Change of plan", "now");
    await session.stop("reply");

    const shown = await session.settled();
    const texts = [...textsOf(shown, "user"), ...shown.queue.map(({ text }) => text)];
    expect(texts, JSON.stringify(shown.queue)).toEqual(["Build it", "Change of plan"]);
    expect(outcomes(shown)).toEqual(["stopped"]);
    expect(JSON.stringify(shown.messages)).not.toContain("ignored the Stop");
  });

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

for (const agent of [agents.claude, agents.opencode, agents.gemini]) {
  test(`a command of ${agent.title} that outlives Stop reply is listed or ended`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const server = sandbox.job("server");
    const start = sandbox.job("start", { before: `(nohup ${server.command} > /dev/null 2>&1 &)` });
    model.on("Start it", shell(start.command), "Done.");
    const session = await holdfast.start("Start it", { agent });
    await server.started();
    await session.stop("reply");
    await session.settled();
    await session.until(({ hold }) => !server.running || hold.tasks.some(({ name }) => name.includes(".sh")));
  });
}

for (const agent of [agents.claude, agents.opencode, agents.gemini]) {
  test(`${agent.title} clipping long output in the middle of an emoji loses no result`, async ({ holdfast, model }) => {
    const print = (start: string) => shell(`node -e 'console.log("${start}" + "🎉".repeat(40000))'`);
    model.on("Celebrate", print(""), print("x"), "Done.");
    const session = await holdfast.start("Celebrate", { agent });
    await session.settled();
    const cards = (await session.rows()).filter((row) => row.body.command);
    expect(cards.map((row) => row.body.status)).toEqual(["completed", "completed"]);
  });
}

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
