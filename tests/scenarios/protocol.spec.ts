import {
  agents,
  background,
  currentClaudes,
  expect,
  gate,
  MCP_SERVER,
  rowsOf,
  test,
  textsOf,
  TITLE,
  tool,
  until,
} from "./stories.ts";

const option = async (session, id) => (await session.state()).agent.options.find((option) => option.id === id);

test.describe("options", () => {
  const models = [
    [agents.claude, "haiku", /haiku/],
    [agents.claudeV1, "haiku", /haiku/],
    [agents.codex, "gpt-5.5", /^gpt-5\.5$/],
    [agents.codexV1, "gpt-5.5", /^gpt-5\.5$/],
    [agents.opencode, "scripted/large", /^large$/],
  ];
  for (const [agent, value, asked] of models) {
    test(`the model of ${agent.title} changes mid-session, and the next session remembers it`, async ({
      holdfast,
      model,
    }) => {
      const session = await holdfast.start("Say hello", { agent });
      await session.settled();
      expect(model.requests.at(-1).body.model).not.toMatch(asked);
      expect((await option(session, "model")).choices.map((choice) => choice.value)).toContain(value);

      await session.call("set_config_option", { id: "model", value });
      await holdfast.ok("send", session.id, "Say it again");
      expect(model.requests.at(-1).body.model).toMatch(asked);
      expect((await option(session, "model")).value).toBe(value);

      model.requests.length = 0;
      await (await holdfast.start("Say hello", { agent })).settled();
      expect(model.requests.at(-1).body.model).toMatch(asked);
    });
  }

  test("Gemini's modes are a picker too", async ({ holdfast }) => {
    const session = await holdfast.start("Say hello", { agent: agents.gemini });
    await session.settled();
    await session.call("set_config_option", { id: "mode", value: "autoEdit" });
    await expect.poll(() => option(session, "mode")).toMatchObject({ category: "mode", value: "autoEdit" });
  });

  test("the permission mode is remembered for its project only", async ({ holdfast, sandbox }) => {
    const start = async (...args) => {
      const session = await holdfast.start("Say hello", { permissions: null, args });
      await session.settled();
      return session;
    };
    await (await start()).call("set_config_option", { id: "mode", value: "acceptEdits" });

    expect((await option(await start(), "mode")).value).toBe("acceptEdits");
    expect((await option(await start("--cwd", sandbox.home), "mode")).value).not.toBe("acceptEdits");
  });

  test("asking for permissions takes Claude out of its auto mode", async ({ holdfast, sandbox }) => {
    sandbox.write(`${sandbox.home}/.claude/settings.json`, "{}");
    for (const [permissions, mode] of [
      [null, "auto"],
      ["ask", "default"],
    ]) {
      const session = await holdfast.start("Say hello", { permissions });
      await session.settled();
      expect((await option(session, "mode")).value).toBe(mode);
    }
  });

  test("a session's options are still in force after a restart", async ({ holdfast, model }) => {
    const session = await holdfast.start("Say hello", {
      args: ["--option", "model=haiku", "--option", "mode=acceptEdits"],
    });
    await session.settled();
    await holdfast.stopHost();

    await holdfast.ok("send", session.id, "Say it again");
    expect(model.requests.at(-1).body.model).toMatch(/haiku/);
    expect((await option(session, "mode")).value).toBe("acceptEdits");
  });
});

for (const agent of [...currentClaudes, agents.codex, agents.codexV1]) {
  test(`${agent.title} gives the session a title, its usage and its commands, and compacts`, async ({ holdfast }) => {
    const session = await holdfast.start("Say hello to everyone in the room", { agent });
    await session.settled();
    const view = await session.view();
    await view.until(({ state }) => state.session.title === TITLE);
    const { usage, commands } = view.state.agent;
    expect(usage.used).toBeGreaterThan(1000);
    expect(usage.size).toBeGreaterThan(usage.used);
    if (agent.id === "claude") expect(usage.cost).toMatchObject({ currency: "USD" });
    expect(commands.map(({ name }) => name)).toContain("compact");

    await holdfast.ok("send", session.id, "/compact");
    const rows = await session.rows();
    expect(
      rows
        .filter((row) => row.turn === 2 && row.body.type !== "user")
        .map((row) => row.text)
        .join(),
    ).toMatch(/compact/i);
    expect(rowsOf(rows, "unknown")).toEqual([]);
  });
}

test("a usage limit is shown with its reset time", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  const limit = { label: "Five hours", usedPercent: 100, resetsAt: "2030-01-01T05:00:00Z" };
  const meters = [{ meterId: "five-hours", status: "exceeded", ...limit }];
  agent.process.notify("quota/status_update", { pools: [{ poolId: "plan", meters }] });
  await expect.poll(async () => (await session.state()).agent.limits).toEqual([{ ...limit, exceeded: true }]);
});

test("a title that the user gave is not replaced by the agent's", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  await session.call("update_session", { title: "Mine" });
  agent.update("session_info_update", { title: "The agent's" });
  agent.endTask("build");
  expect((await session.settled()).session.title).toBe("Mine");
});

test.describe("MCP servers from the settings", () => {
  const weather = { mcp_servers: { weather: { command: MCP_SERVER, env: { FORECAST: "Sleet by noon" } } } };
  const calls = [
    ...currentClaudes.map((agent) => [agent, tool("mcp__weather__forecast", {})]),
    ...[agents.codex, agents.codexV1].map((agent) => [agent, tool("forecast", {}, "mcp__weather")]),
    [agents.opencode, tool("weather_forecast", {})],
    [agents.gemini, tool("mcp_weather_forecast", {})],
  ];
  for (const [agent, call] of calls) {
    test(`are used by ${agent.title}, and are not listed as its work`, async ({ holdfast, sandbox, model }) => {
      sandbox.settings(weather);
      const server = sandbox.job("server");
      model.on("Check the weather", call, background(server.command), "Take a coat.");
      const session = await holdfast.start("Check the weather", { agent });
      await session.says("Take a coat.");
      await session.task("server.sh");

      expect(model.heard("tool")).toContain("Sleet by noon");
      expect((await session.show()).tasks).toHaveLength(1);
    });
  }
});

test("a view that stops reading never slows the agent, and catches up from a snapshot", async ({
  fakeTurn,
  holdfast,
  sandbox,
}) => {
  sandbox.settings({ debug: { frame_log: false } });
  const ready = gate();
  const session = await fakeTurn(async (agent) => {
    await ready.pass();
    const content = [{ type: "content", content: { type: "text", text: "-".repeat(10_000) } }];
    for (let file = 0; file < 3000; file++) agent.tool(`read-${file}`, { title: `Read file ${file}`, content });
    agent.say("That is all.");
  });
  const topic = { type: "session", sessionId: session.id, helper: null };
  const slow = await (await holdfast.connect()).subscribe(topic, { acknowledge: false });
  ready.open();
  await until(
    () => session.state(),
    ({ session }) => session.status === "completed",
  );

  slow.catchUp();
  await slow.until(
    ({ state, rows }) => state.session.status === "completed" && rows.some((row) => row.text === "That is all."),
  );
  expect(slow.eventsOf("session-snapshot").length).toBeGreaterThan(1);
});

test.describe("a start that fails names the cause and keeps the prompt", () => {
  const keys = { ANTHROPIC_API_KEY: undefined, SCRIPTED_API_KEY: undefined, GEMINI_API_KEY: undefined };
  for (const agent of [...currentClaudes, agents.codex, agents.codexV1, agents.gemini]) {
    test(`${agent.title}, signed out`, async ({ holdfast, sandbox }) => {
      Object.assign(sandbox.env, keys);
      if (agent.id === "codex") {
        const config = `${sandbox.home}/.codex/config.toml`;
        sandbox.write(config, sandbox.read(config).replace(/env_key = .*/, "requires_openai_auth = true"));
      }
      const session = await holdfast.start("Say hello", { agent });

      expect(textsOf(await session.settled(), "user")).toEqual(["Say hello"]);
      expect((await session.state()).controls.nudge.problem).toMatchObject({
        code: "signed_out",
        message: expect.stringMatching(/sign in/i),
      });
    });
  }

  test("an agent that exits at once, and is then mended", async ({ holdfast, sandbox, fake }) => {
    const program = sandbox.write("agent.sh", "#!/bin/sh\necho 'licence expired' >&2\nexit 9\n", 0o755);
    sandbox.settings({ agents: { flaky: { command: program } } });
    const session = await holdfast.start("Say hello", { agent: "flaky" });
    await session.settled();
    expect((await session.state()).controls.nudge.problem).toMatchObject({
      code: "agent_exited",
      detail: expect.stringContaining("licence expired"),
    });

    sandbox.write("agent.sh", `#!/bin/sh\nexec ${fake.command}\n`);
    await holdfast.ok("resume", session.id);
    expect((await fake.session()).prompt).toBe("Say hello");
    expect(textsOf(await session.settled(), "user")).toEqual(["Say hello"]);
  });
});
