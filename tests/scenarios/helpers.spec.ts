import {
  agents,
  card,
  currentClaudes,
  expect,
  heardAll,
  helper,
  linesOf,
  monitor,
  reply,
  shell,
  states,
  test,
  textsOf,
  tool,
  until,
} from "./stories.ts";

async function startHelper({ holdfast, sandbox, model }, agent) {
  const search = sandbox.job("search", { after: "echo 'line 12'" });
  model.on("Have a helper look", helper("Search the logs", "Look through the logs"), "A helper is looking.");
  model.on("Look through the logs", ["Let me search.", shell(search.command, "Scan every file")], "It is on line 12.");
  model.afterTask("Search the logs", "The helper has reported.");
  const session = await holdfast.start("Have a helper look", { agent });
  await session.holding();
  await search.started();
  return { session, search, task: await session.task("Search the logs") };
}

for (const agent of currentClaudes) {
  test.describe(agent.title, () => {
    test("a helper is a task with its own transcript, live and stored", async ({ holdfast, sandbox, model }) => {
      const { session, search, task } = await startHelper({ holdfast, sandbox, model }, agent);
      const view = await session.view(task.id);
      await view.until(({ rows }) => card(rows, search.command));
      await expect
        .poll(() => view.state.hold.tasks)
        .toMatchObject([{ kind: "helper", progress: expect.stringMatching(/Scan|search\.sh/) }]);

      search.finish();
      const shown = await session.settled();
      expect(shown.tasks).toMatchObject([{ name: "Search the logs", kind: "helper", state: "completed" }]);
      expect(reply(shown, "The helper has reported.").acpOrigin).toMatch(/:task-notification:Search the logs$/);
      expect(textsOf(shown, "assistant").join()).not.toMatch(/Let me search|line 12/);

      const rows = await session.rows({ helper: task.id });
      expect(rows.map((row) => row.text)).toEqual(expect.arrayContaining(["Let me search.", "It is on line 12."]));
      expect(linesOf(card(rows, search.command).body.command.output)).toEqual(["line 12"]);
      await expect.poll(() => view.rows).toEqual(rows);
      expect((await session.rows()).filter((row) => row.body.task === task.id)).toMatchObject([
        { body: { kind: "helper", status: "completed" } },
      ]);
    });

    test("a helper's helper is listed under it, with a transcript of its own", async ({ holdfast, sandbox, model }) => {
      const count = sandbox.job("count");
      model.on("Have a helper look", helper("Lead the search", "Split up the search"), "A helper is looking.");
      model.on("Split up the search", helper("Count the errors", "Go and count them"), "I have delegated.");
      model.on("Go and count them", shell(count.command), "There are three.");
      const session = await holdfast.start("Have a helper look", { agent });
      await count.started();

      const [outer, inner] = [await session.task("Lead the search"), await session.task("Count the errors")];
      const { tasks } = (await session.state()).hold;
      expect(tasks.find(({ id }) => id === inner.id)).toMatchObject({ kind: "helper", parent: outer.id });

      count.finish();
      const shown = await session.settled();
      expect(new Set(states(shown))).toEqual(new Set(["completed"]));
      const texts = async (id) => (await session.rows({ helper: id })).map((row) => row.text);
      expect(await texts(inner.id)).toContain("There are three.");
      expect(await texts(outer.id)).not.toContain("There are three.");
      expect(await texts(null)).not.toContain("I have delegated.");
    });

    test("a monitor is a task: its events wake the agent, and a Stop ends it", async ({ holdfast, sandbox, model }) => {
      const watch = sandbox.job("watch", { after: "echo 'disk is full'; exec tail -f /dev/null" });
      const load = tool("ToolSearch", { query: "select:Monitor", max_results: 1 });
      model.on("Keep an eye on the disk", load, monitor(watch.command, "Watch the disk"), "Watching.");
      model.afterTask("disk is full", "The disk has filled up.");
      const session = await holdfast.start("Keep an eye on the disk", { agent });
      expect((await session.holding()).tasks).toMatchObject([{ name: "Watch the disk", kind: "monitor" }]);

      watch.finish();
      const shown = await session.says("The disk has filled up.");
      expect(reply(shown, "The disk has filled up.").acpOrigin).toMatch(/^background-continuation/);
      await session.waiting();
      await session.holding();

      // On v1 a monitor has no Stop of its own.
      await holdfast.ok("stop", session.id, ...(agent === agents.claude ? ["--task", shown.tasks[0].id] : []));
      expect(states(await session.settled())).toEqual(["stopped"]);
      await until(() => !sandbox.processes().some(({ command }) => command.startsWith("tail")));
    });
  });
}

test("Stop on a Claude helper ends its shell, and the session settles", async ({ holdfast, sandbox, model }) => {
  const { session, search, task } = await startHelper({ holdfast, sandbox, model }, agents.claude);
  await holdfast.ok("stop", session.id, "--task", task.id);

  await search.ended();
  const shown = await session.settled();
  expect(states(shown)).toEqual(["stopped"]);
  expect(shown.session.completionReason).toBe("turn_complete");
  expect(card(await session.rows({ helper: task.id }), search.command).body.command.badge).toBe("stopped");
});

test("a Claude helper has no Stop on v1, and Stop waiting still ends its shell", async ({
  holdfast,
  sandbox,
  model,
}) => {
  const { session, search } = await startHelper({ holdfast, sandbox, model }, agents.claudeV1);
  expect((await session.state()).hold.tasks).toMatchObject([{ canStop: false }]);

  await holdfast.ok("stop", session.id);
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
  await search.ended();
});

for (const agent of [agents.codex, agents.codexV1]) {
  test(`a helper of ${agent.title} holds the session, and ending the wait ends its shell`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const search = sandbox.job("search");
    const spawn = tool("spawn_agent", { message: "Look through the logs" }, "multi_agent_v1");
    model.on("Have a helper look", spawn, "A helper is looking.");
    model.on("Look through the logs", shell(search.command));
    const session = await holdfast.start("Have a helper look", { agent });
    await search.started();
    await session.until(({ hold }) => hold.holding);
    const task = (await session.state()).hold.tasks.find(({ kind }) => kind === "helper");
    await expect.poll(async () => card(await session.rows({ helper: task.id }), search.command)).toBeDefined();

    await holdfast.ok("stop", session.id, ...(agent === agents.codex ? ["--task", task.id] : []));
    await search.ended();
    expect(new Set(states(await session.settled()))).toEqual(new Set(["stopped"]));
  });
}

test("updates under a child's id stay out of the session's transcript, even with no spawn", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  const children = [agent.as(`${agent.id}/one`), agent.as(`${agent.id}:subagent:two`)];
  for (const [at, child] of children.entries()) {
    child.say("From a helper.");
    child.tool(`read-${at}`, { title: "Read the log", status: "in_progress" });
    // The end of the call comes without the child's id.
    agent.updateTool(`read-${at}`, { status: "completed" });
  }
  const shown = await heardAll(session, agent);
  expect(JSON.stringify(shown.messages)).not.toMatch(/From a helper|Read the log/);
  for (const child of children) {
    expect(await session.rows({ helper: child.id })).toMatchObject([
      { text: "From a helper." },
      { text: "Read the log", body: { status: "completed" } },
    ]);
  }
});

test("a late update of the session's own tool call changes its row", async ({ fakeTurn, fake }) => {
  const session = await fakeTurn((agent) => agent.tool("fetch", { title: "Fetch the page", status: "in_progress" }));
  await session.settled();

  const content = [{ type: "content", content: { type: "text", text: "404" } }];
  (await fake.session()).updateTool("fetch", { status: "failed", content });
  const calls = async () => (await session.rows()).filter((row) => row.body.type === "tool");
  await expect.poll(calls).toMatchObject([{ origin: null, body: { status: "failed", content: [{ text: "404" }] } }]);
});
