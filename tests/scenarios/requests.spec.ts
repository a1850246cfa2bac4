import {
  agents,
  background,
  callsForUser,
  currentClaudes,
  expect,
  gate,
  helper,
  reply,
  rowsOf,
  shell,
  test,
  textsOf,
  tool,
  until,
} from "./stories.ts";

for (const agent of currentClaudes) {
  test(`two requests of ${agent.title} after the turn, one from a helper, show in two views and are answered once`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    sandbox.write(
      `${sandbox.home}/.claude/settings.json`,
      JSON.stringify({ permissions: { allow: ["Bash(./build.sh)"] } }),
    );
    const build = sandbox.job("build");
    const together = gate();
    model.on(
      "Build and audit",
      background(build.command, "Run the build"),
      helper("Audit", "Audit the lock file"),
      "Both are under way.",
    );
    model.on("Audit the lock file", [together, shell("touch audit.txt", "Write the audit")], "Audited.");
    model.afterTask("Run the build", [together, shell("touch release.txt", "Record the release")], "Released.");
    model.afterTask("Audit", "The audit is in.");
    const session = await holdfast.start("Build and audit", { agent, permissions: "ask" });
    await session.holding(2);
    const views = [await session.view(), await session.view()];

    build.finish();
    await session.task("Run the build", "completed");
    together.open();
    for (const view of views) await view.until(({ state }) => state.controls.requests.length === 2);
    const { requests } = views[0].state.controls;
    expect(views[1].state.controls.requests).toEqual(requests);
    expect(requests.map((request) => request.helper).sort()).toEqual(["Audit", null]);

    const clients = [await holdfast.connect(), await holdfast.connect()];
    for (const { id, options } of requests) {
      const answer = { type: "option", id: options.find(({ kind }) => kind === "allow_once").id };
      const tries = clients.map((client) =>
        client.call("answer_request", { sessionId: session.id, requestId: id, answer }),
      );
      const results = await Promise.all(
        tries.map((sent) =>
          sent.then(
            () => "taken",
            (error) => error.code,
          ),
        ),
      );
      expect(results.sort()).toEqual(["conflict", "taken"]);
    }

    expect((await session.settled()).session.completionReason).toBe("turn_complete");
    expect([sandbox.has("audit.txt"), sandbox.has("release.txt")]).toEqual([true, true]);
    expect(session.frames().filter(({ from, frame }) => from === "client" && frame.result?.outcome)).toHaveLength(2);
    for (const view of views) await view.until(({ state }) => state.controls.requests.length === 0);
  });

  test(`a question from ${agent.title} is a form, and the model hears the answer`, async ({ holdfast, model }) => {
    const options = [
      { label: "Red", description: "Warm" },
      { label: "Blue", description: "Cool" },
    ];
    const questions = [{ question: "Which colour?", header: "Colour", multiSelect: false, options }];
    model.on("Paint the button", tool("AskUserQuestion", { questions }), "Painted.");
    const session = await holdfast.start("Paint the button", { agent, permissions: "ask" });
    await session.asks();

    const [request] = (await session.state()).controls.requests;
    const field = request.form.find(({ kind }) => kind === "one");
    expect(field.choices.map(({ name }) => name)).toEqual(expect.arrayContaining(["Red", "Blue"]));
    const values = { [field.id]: field.choices.find(({ name }) => name === "Blue").value };
    await session.call("answer_request", { requestId: request.id, answer: { type: "form", values } });

    reply(await session.settled(), "Painted.");
    expect(model.heard("tool")).toMatch(/Which colour\?.*Blue/);
    expect(rowsOf(await session.rows(), "request")[0].body).toMatchObject({ state: "answered" });
  });

  test(`an edit by ${agent.title} shows its diff before it is allowed`, async ({ holdfast, sandbox, model }) => {
    const file_path = sandbox.write("notes.txt", "one\ntwo\nthree\n");
    model.on(
      "Use a digit",
      tool("Read", { file_path }),
      tool("Edit", { file_path, old_string: "two", new_string: "2" }),
      "Edited.",
    );
    const session = await holdfast.start("Use a digit", { agent, permissions: "ask" });
    await session.asks();
    const diff = { type: "diff", path: file_path, added: 1, removed: 1, hunks: expect.stringMatching(/-two\n.*\+2/s) };
    expect((await session.state()).controls.requests[0].content).toMatchObject([diff]);

    await session.answer();
    await session.settled();
    expect(sandbox.read("notes.txt")).toBe("one\n2\nthree\n");
    expect(rowsOf(await session.rows(), "tool").at(-1).body).toMatchObject({
      kind: "edit",
      status: "completed",
      content: [diff],
    });
  });
}

for (const [policy, answer, state] of [
  ["allow", "allow", "allowed"],
  ["deny", "reject", "denied"],
]) {
  test(`the out-of-turn policy “${policy}” answers after a turn, and never during one`, async ({
    fakeHold,
    sandbox,
    fake,
  }) => {
    sandbox.settings({ permissions: { out_of_turn: policy } });
    const { session, agent } = await fakeHold();
    expect(await agent.ask("Delete the cache")).toBe(answer);
    await expect
      .poll(async () => rowsOf(await session.rows(), "request"))
      .toMatchObject([{ origin: {}, body: { state } }]);

    fake.on("Tidy up", async (agent) => void (await agent.ask("Delete the logs")));
    await session.send("Tidy up");
    expect(await session.asks()).toMatchObject([{ title: "Delete the logs" }]);
  });
}

test("by default a request after the turn asks, and calls for the user", async ({ fakeHold, holdfast }) => {
  const calls = await callsForUser(holdfast);
  const { session, agent } = await fakeHold();
  const answer = agent.ask("Delete the cache");
  await until(() => calls().some(({ reason }) => reason === "needs_answer"));

  await session.answer("reject_once");
  expect(await answer).toBe("reject");
});

test("an answer that is not on offer is refused, and the request stays open", async ({ fakeHold, holdfast }) => {
  const { session, agent } = await fakeHold();
  void agent.ask("Delete the cache");
  await session.asks();

  expect((await holdfast.cli("answer", session.id, "perhaps")).status).not.toBe(0);
  expect((await session.show()).requests).toHaveLength(1);
});

test("Stop reply withdraws the turn's open request", async ({ holdfast, sandbox, model }) => {
  model.on("Mark it", shell("touch marked.txt"));
  const session = await holdfast.start("Mark it", { agent: agents.claude, permissions: "ask" });
  await session.asks();

  await holdfast.ok("stop", session.id);
  expect(await session.settled()).toMatchObject({ session: { completionReason: "interrupted" }, requests: [] });
  expect(rowsOf(await session.rows(), "request")).toMatchObject([{ body: { state: "withdrawn" } }]);
  expect(sandbox.has("marked.txt")).toBe(false);
});

test("a helper's request calls for the user, also when the reply ends right after it", async ({
  fakeTurn,
  holdfast,
}) => {
  const calls = await callsForUser(holdfast);
  const session = await fakeTurn((agent) => void agent.startHelper("search", "Search the logs").ask("Read the log?"), {
    permissions: "ask",
  });
  await session.asks();
  await session.holding();

  expect.soft((await session.state()).session.unread).toBe("needs_answer");
  await expect.poll(() => calls().map(({ reason }) => reason)).toContain("needs_answer");
});

test("OpenCode as it comes runs no command under --permissions deny", async ({ holdfast, sandbox, model }) => {
  const config = JSON.parse(sandbox.env.OPENCODE_CONFIG_CONTENT!);
  sandbox.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ ...config, permission: undefined });
  model.on("Make the file", shell("touch made"), "Done.");
  const session = await holdfast.start("Make the file", { agent: agents.opencode, permissions: "deny" });
  await session.settled();
  expect(sandbox.has("made")).toBe(false);
});

test("a prompt is not sent when the agent refuses the mode that was asked for", async ({ holdfast, fake }) => {
  const choices = ["auto", "plan"].map((value) => ({ value, name: value }));
  const mode = { id: "mode", name: "Mode", category: "mode", type: "select", currentValue: "auto", options: choices };
  fake.handle("session/new", ({ cwd }, process) => ({
    sessionId: fake.open(process, "one", cwd).id,
    configOptions: [mode],
  }));
  const session = await holdfast.start("Only plan it", { agent: "fake", args: ["--option", "mode=plam"] });
  const shown = await session.settled();
  expect(fake.calls("session/prompt"), JSON.stringify(textsOf(shown, "notice"))).toEqual([]);
});
