import { readdirSync, readFileSync } from "node:fs";
import {
  agents,
  card,
  expect,
  gate,
  heardAll,
  linesOf,
  MCP_SERVER,
  reply,
  rowsOf,
  shell,
  states,
  test,
  until,
} from "./stories.ts";

// A JavaScript agent that clips a text in the middle of an emoji sends the first half as an escape.
const HALF_AN_EMOJI = "🎉".slice(0, 1);

test.describe("a frame with half an emoji", () => {
  test("still ends its task", async ({ fakeHold }) => {
    const { session, agent } = await fakeHold();
    const summary = `Built ${HALF_AN_EMOJI}`;
    agent.update("async_task_state_update", { asyncTaskId: "build", state: "completed", summary });
    expect(states(await session.settled())).toEqual(["completed"]);
  });

  test("still gives its command's output", async ({ fakeTurn }) => {
    const session = await fakeTurn((agent) => {
      agent.command("test", "npm test");
      agent.output("test", `3 failed ${HALF_AN_EMOJI}\n`);
      agent.exit("test", 1);
    });
    await session.settled();
    expect(linesOf(card(await session.rows(), "npm test").body.command.output)).toEqual(["3 failed �"]);
  });

  test("still asks its question", async ({ fakeTurn }) => {
    const session = await fakeTurn(async (agent) => agent.say(await agent.ask(`Publish ${HALF_AN_EMOJI}`)), {
      permissions: "ask",
    });
    await session.answer();
    reply(await session.settled(), "allow");
  });
});

test("a NUL in a streamed reply loses none of the text after it", async ({ fakeTurn }) => {
  const [second, third] = [gate(), gate()];
  const session = await fakeTurn(async (agent) => {
    agent.say("One\0 ");
    await second.pass();
    agent.say("two\0 ");
    await third.pass();
    agent.say("three");
  });
  await session.says("One");
  second.open();
  await session.says("two");
  third.open();
  expect(reply(await session.settled(), "One").text).toBe("One\0 two\0 three");
});

test("a message that a notice interrupts is not doubled when it is sent again whole", async ({ fakeTurn }) => {
  const session = await fakeTurn((agent) => {
    agent.say("The first half, ", "answer");
    agent.update("notice", { severity: "warning", title: "The limit is near." });
    agent.say("and the second.", "answer");
    const content = [{ type: "text", text: "The first half, and the second." }];
    agent.update("agent_message", { messageId: "answer", content });
  });
  reply(await session.settled(), "The first half");
});

test("the frame log holds no key from an MCP server's arguments or URL", async ({ holdfast, sandbox, fake, model }) => {
  fake.capabilities = { mcpCapabilities: { http: true } };
  const mcp_servers = {
    local: { command: "/bin/true --api-key hush-in-an-argument" },
    remote: { url: `${model.url}/mcp?api_key=hush-in-a-url` },
  };
  sandbox.settings({ mcp_servers });
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();

  expect(JSON.stringify(fake.calls("session/new"))).toMatch(/hush-in-an-argument.*hush-in-a-url/);
  expect(JSON.stringify(session.frames()).match(/hush-[\w-]+/g)).toBeNull();
});

test("deleting a session deletes its frame log", async ({ fakeTurn, holdfast }) => {
  const session = await fakeTurn((agent) => agent.say("I will."));
  await session.settled();
  expect(session.frames()).not.toEqual([]);

  await holdfast.ok("delete", session.id);
  expect(session.frames().length).toBe(0);
});

test("an agent that asks without end and reads no answer is not read either, and can be stopped", async ({
  holdfast,
  sandbox,
}) => {
  const script = `#!/bin/sh\nexec yes '{"jsonrpc":"2.0","id":1,"method":"_more"}'\n`;
  const agents = { deaf: { command: sandbox.write("agent.sh", script, 0o755) } };
  sandbox.settings({ agents, debug: { frame_log: false } });
  const session = await holdfast.start("Go", { agent: "deaf" });
  const { pid } = await until(() => sandbox.processes().find(({ command }) => command.startsWith("yes ")));

  const written: string[] = [];
  await until(() => {
    written.push(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))![1]);
    return written.at(-1) === written.at(-20);
  });
  expect(Number(written.at(-1))).toBeLessThan(1_000_000);
  await holdfast.ok("stop", session.id);
  expect((await session.settled()).session.completionReason).toBe("interrupted");
});

test.describe("the frame log", () => {
  test("is off by default", async ({ holdfast, sandbox, fake: _fake }) => {
    sandbox.settings({ debug: undefined });
    const session = await holdfast.start("Hello", { agent: "fake" });
    await session.settled();
    expect(session.frames()).toEqual([]);
  });

  test("and the rest of the data folder hold no variable, header or key", async ({
    fakeTurn,
    holdfast,
    sandbox,
    fake,
    model,
  }) => {
    fake.capabilities = { mcpCapabilities: { http: true } };
    sandbox.env.ANTHROPIC_API_KEY = "hush-from-the-environment";
    const mcp_servers = {
      local: { command: MCP_SERVER, env: { TOKEN: "hush-in-a-variable" } },
      remote: { url: `${model.url}/mcp`, headers: { Authorization: "Bearer hush-in-a-header" } },
    };
    sandbox.settings({ mcp_servers });
    const session = await fakeTurn((agent) =>
      agent.update("session_info_update", { _meta: { apiKey: "hush-in-a-key" } }),
    );
    await session.settled();
    await holdfast.stopHost();

    expect(JSON.stringify(fake.calls("session/new"))).toMatch(/hush-in-a-variable.*hush-in-a-header/);
    expect(session.sent("session/new")[0].mcpServers).toHaveLength(2);
    const files = readdirSync(sandbox.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const telling = files.filter(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`).includes("hush-"));
    expect(telling.map(({ name }) => name)).toEqual(["settings.toml"]);
  });
});

test.describe("what Holdfast does not understand", () => {
  test("is kept as unknown, and the session goes on", async ({ fakeTurn }) => {
    let answer;
    const session = await fakeTurn(async (agent) => {
      agent.update("hologram_update", { colour: "teal" });
      agent.process.write("A banner, not JSON\n");
      agent.process.write(Uint8Array.of(0xff, 0xfe, 0x0a));
      answer = await agent.process.request("teleport/start", { sessionId: agent.id });
      agent.say("Still here.");
    });

    const shown = await session.settled();
    expect(shown.session.completionReason).toBe("turn_complete");
    reply(shown, "Still here.");
    expect(rowsOf(await session.rows(), "unknown")[0].body.json).toContain("teal");
    expect(answer.error.code).toBe(-32601);
  });

  test("leaves a task live if it is the task's state", async ({ fakeHold }) => {
    const { session, agent } = await fakeHold();
    agent.endTask("build", "hibernating");
    const shown = await heardAll(session, agent);
    expect(shown).toMatchObject({ hold: { holding: true }, tasks: [{ state: "running" }] });
  });

  test("is not advertised: no file or terminal capability is claimed", async ({ holdfast, fake }) => {
    await (await holdfast.start("Hello", { agent: "fake" })).settled();
    const [{ clientCapabilities, capabilities }] = fake.calls("initialize");
    const { fs, terminal } = clientCapabilities ?? capabilities;
    expect([fs?.readTextFile, fs?.writeTextFile, terminal].filter(Boolean)).toEqual([]);
  });
});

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
