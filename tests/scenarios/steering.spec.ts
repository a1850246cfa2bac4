import {
  agents,
  currentClaudes,
  expect,
  expectSameEverywhere,
  failure,
  gate,
  message,
  outcomes,
  reply,
  rowsOf,
  shell,
  test,
  textsOf,
  until,
} from "./stories.ts";

const steerable = [...currentClaudes, agents.codex, agents.codexV1];

/** The prompts and the footers, which together say where turns begin and how they end. */
const shape = (rows) =>
  rows.flatMap(({ turn, text, body }) =>
    body.type === "user" ? `${turn}: ${text}` : body.type === "footer" ? `${turn} ${body.outcome}` : [],
  );

/** A turn that has said something and then waits at `midway`, with a view that saw it from the start. */
async function midReply({ holdfast, model }, agent) {
  const [watched, midway] = [gate(), gate()];
  model.on(
    "Write the parser",
    [watched, shell("echo looked")],
    ["I will write it in Python.\n\n", midway, "Here it is."],
  );
  model.on("Use Rust instead", "Rust it is.");
  const session = await holdfast.start("Write the parser", { agent });
  const view = await session.view();
  watched.open();
  await session.says("I will write it in Python.");
  return { session, view, midway };
}

for (const agent of [...steerable, agents.gemini, agents.opencode]) {
  const native = steerable.includes(agent);

  test(`Send now to ${agent.title} reads as one turn, ${native ? "natively" : "by cancel and prompt"}`, async ({
    holdfast,
    model,
  }) => {
    const { session, view, midway } = await midReply({ holdfast, model }, agent);
    const { turnStartedAt } = view.state.controls;
    const seen = view.events.length;

    await holdfast.ok("send", "--now", "--detach", session.id, "Use Rust instead");
    if (native) {
      await until(() => session.sent("_session/steering").length + session.sent("session/prompt").length === 2);
      midway.open();
    }
    await session.says("Rust it is.");
    const shown = await session.settled();

    expect(shown.session.completionReason).toBe("turn_complete");
    expect(outcomes(shown)).toEqual(["completed"]);
    expect(reply(shown, "Rust it is.").acpOrigin).toBeNull();
    expect(session.sent("session/cancel")).toHaveLength(native ? 0 : 1);
    const rows = await expectSameEverywhere(session, view);
    expect(shape(rows)).toEqual(["1: Write the parser", "1: Use Rust instead", "1 completed"]);
    expect(rows.find((row) => row.text === "Use Rust instead")).toMatchObject({ divider: null, fold: null });

    // One clock, and no flash of idle or stopped on the way.
    const events = view.events.slice(seen);
    const last = events.findIndex(
      (event) => event.row?.text.includes("Rust it is.") || event.text?.includes("Rust it is."),
    );
    for (const event of events.slice(0, last)) {
      if (event.controls) expect(event.controls.turnStartedAt).toBe(turnStartedAt);
      if (event.session) expect(event.session).toMatchObject({ status: "running", activity: "thinking" });
    }
  });
}

for (const agent of [agents.claude, agents.codexV1, agents.gemini]) {
  test.describe(agent.title, () => {
    test("a real Stop reads as stopped everywhere", async ({ holdfast, model }) => {
      const { session, view } = await midReply({ holdfast, model }, agent);
      await session.stop();
      await session.settled();

      const rows = await expectSameEverywhere(session, view);
      expect(shape(rows)).toEqual(["1: Write the parser", "1 stopped"]);
      expect(rowsOf(rows, "footer")[0].text).toMatch(/^You stopped after/);
    });

    test("Send now on the heels of a Stop begins a new turn", async ({ holdfast, model }) => {
      const { session, view } = await midReply({ holdfast, model }, agent);
      await session.stop();
      await session.send("Use Rust instead", "now");
      await session.says("Rust it is.");
      await session.settled();

      const rows = await expectSameEverywhere(session, view);
      expect(shape(rows)).toEqual(["1: Write the parser", "1 stopped", "2: Use Rust instead", "2 completed"]);
    });

    test("a steered turn that fails shows its failure, and no Stop", async ({ holdfast, model }) => {
      const { session, view, midway } = await midReply({ holdfast, model }, agent);
      model.on("Use Rust instead", failure("The credit has run out"));
      await session.send("Use Rust instead", "now");
      await until(() => session.sent("_session/steering").length + session.sent("session/prompt").length === 2);
      midway.open();
      await session.settled();

      const rows = await expectSameEverywhere(session, view);
      expect(shape(rows)).toEqual(["1: Write the parser", "1: Use Rust instead", "1 failed"]);
      expect(JSON.stringify(rows)).toContain("The credit has run out");
      expect(JSON.stringify(rows)).not.toContain("You stopped");
    });
  });
}

/** The fake agent in a turn that ends at `end`, with or without steering of its own. */
async function fakeMidReply({ holdfast, fake }, steer?) {
  const end = gate();
  fake.on("Write the parser", (agent) => (agent.say("In Python."), end.pass()));
  if (steer) {
    fake.handle("initialize", () => ({
      protocolVersion: 1,
      agentCapabilities: {},
      _meta: { steering: { supported: true } },
    }));
    fake.handle("_session/steering", steer);
  }
  const session = await holdfast.start("Write the parser", { agent: "fake" });
  await end.reached();
  return { session, view: await session.view(), end };
}

test("a refused Send now leaves the turn to end as it would, and the message is kept", async ({ holdfast, fake }) => {
  const refuse = () => Promise.reject({ code: -32603, message: "A review cannot be steered" });
  const { session, view, end } = await fakeMidReply({ holdfast, fake }, refuse);
  await session.send("Use Rust instead", "now");
  await view.until(({ rows }) => JSON.stringify(rows).includes("A review cannot be steered"));
  expect((await session.show()).queue).toMatchObject([{ text: "Use Rust instead" }]);

  await session.call("edit_queue", { edit: { type: "pause" } });
  end.open();
  await session.settled();
  expect(shape(await expectSameEverywhere(session, view))).toEqual(["1: Write the parser", "1 completed"]);
});

test("a Stop clears a Send now that is still waiting for its cancel", async ({ holdfast, fake }) => {
  fake.handle("session/cancel", () => {});
  const { session, view, end } = await fakeMidReply({ holdfast, fake });
  fake.on("Use Rust instead", () => Promise.reject(new Error("It should not have been sent")));
  await session.send("Use Rust instead", "now");
  await until(() => fake.calls("session/cancel").length);

  await session.stop("reply");
  end.open();
  await session.settled();
  expect(fake.calls("session/prompt")).toHaveLength(1);
  expect(shape(await expectSameEverywhere(session, view))).toEqual([
    "1: Write the parser",
    expect.stringMatching(/^1 /),
  ]);
  expect((await session.state()).queue).toMatchObject({ paused: true, items: [{ text: "Use Rust instead" }] });
});

test("a message sent again with the same id, even to a new host, is delivered once", async ({ holdfast, fake }) => {
  const { session } = await fakeMidReply({ holdfast, fake });
  const steer = { message: message("Use Rust instead"), delivery: "now" };
  await Promise.all([session.call("send_message", steer), session.call("send_message", steer)]);
  await session.settled();
  await holdfast.killHost();
  await session.call("send_message", steer);

  expect(await session.show()).toMatchObject({ session: { status: "completed" }, queue: [] });
  expect(fake.calls("session/prompt")).toHaveLength(2);
});

for (const agent of steerable) {
  test(`a hundred steers at the very end of a turn each reach ${agent.title} exactly once`, async ({
    holdfast,
    model,
  }) => {
    test.slow();
    const session = await holdfast.start("Get ready", { agent });
    await session.settled();
    const view = await session.view();
    const steers = Array.from({ length: 100 }, (_, number) => `Steer number ${number}.`);

    for (const [number, steer] of steers.entries()) {
      const [prompt, end] = [`Round number ${number}.`, gate()];
      model.on(prompt, ["Nearly done.", end]);
      model.on(steer, `Took ${number}.`);
      await session.send(prompt);
      await end.reached();
      // The agent takes some milliseconds to end its turn. The delays sweep across that moment.
      end.open();
      await new Promise((resolve) => setTimeout(resolve, (number % 25) * 2));
      await session.send(steer, "now");
      await view.until(
        ({ state, rows }) =>
          state.session.status !== "running" && rows.some((row) => row.text.includes(`Took ${number}.`)),
      );
    }

    const shown = await session.show();
    expect(textsOf(shown, "user").filter((text) => text.startsWith("Steer"))).toEqual(steers);
    expect(model.heard().match(/Steer number \d+\./g)).toEqual(steers);
    expect(new Set(outcomes(shown))).toEqual(new Set(["completed"]));
    expect(shown.messages.filter(({ acpOrigin }) => acpOrigin)).toEqual([]);
    expect(shown.queue).toEqual([]);
  });
}

for (const agent of steerable) {
  test(`Send now takes the place of the answer that ${agent.title} waits for`, async ({ holdfast, sandbox, model }) => {
    model.on("Make the file", shell("touch made", "Make it", { escalate: true }), "Made.");
    model.on("Change of plan", "Understood.");
    const session = await holdfast.start("Make the file", { agent, permissions: "ask" });
    await session.asks();
    await session.send("Change of plan", "now");

    reply(await session.settled(), "Understood.");
    const rows = await session.rows();
    expect(shape(rows)).toEqual(["1: Make the file", "1: Change of plan", "1 completed"]);
    expect(rowsOf(rows, "request")).toMatchObject([{ body: { state: "withdrawn" } }]);
    expect(sandbox.has("made")).toBe(false);
  });
}

for (const agent of currentClaudes) {
  test(`a Send now that ${agent.title} has not yet taken is kept or shown after a Stop`, async ({
    holdfast,
    model,
    sandbox,
  }) => {
    const build = sandbox.job("build");
    model.on("Build it", shell(build.command), "Built.");
    model.on("Change of plan", [gate(), "Understood."]);
    const session = await holdfast.start("Build it", { agent });
    await build.started();
    await session.send("Change of plan", "now");
    await session.stop("reply");

    const shown = await session.settled();
    const texts = [...textsOf(shown, "user"), ...shown.queue.map(({ text }) => text)];
    expect(texts, JSON.stringify(shown.queue)).toEqual(["Build it", "Change of plan"]);
    expect(outcomes(shown)).toEqual(["stopped"]);
    expect(JSON.stringify(shown.messages)).not.toContain("ignored the Stop");
  });
}
