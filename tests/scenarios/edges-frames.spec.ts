import { card, expect, gate, linesOf, reply, states, test } from "./stories.ts";

// A JavaScript agent that clips a text in the middle of an emoji sends the first half as an escape.
const HALF_AN_EMOJI = "🎉".slice(0, 1);

test.describe("a frame with half an emoji", () => {
  test("still ends its task", async ({ fakeHold }) => {
    const { session, agent } = await fakeHold();
    const summary = `Built ${HALF_AN_EMOJI}`;
    agent.update("async_task_state_update", { asyncTaskId: "build", state: "completed", summary });
    expect(states(await session.settled())).toEqual(["completed"]);
  });

  test("still gives its command's output", async ({ holdfast, fake }) => {
    fake.on("Run it", (agent) => {
      agent.command("test", "npm test");
      agent.output("test", `3 failed ${HALF_AN_EMOJI}\n`);
      agent.exit("test", 1);
    });
    const session = await holdfast.start("Run it", { agent: "fake" });
    await session.settled();
    expect(linesOf(card(await session.rows(), "npm test").body.command.output)).toEqual(["3 failed �"]);
  });

  test("still asks its question", async ({ holdfast, fake }) => {
    fake.on("Ship it", async (agent) => agent.say(await agent.ask(`Publish ${HALF_AN_EMOJI}`)));
    const session = await holdfast.start("Ship it", { agent: "fake", permissions: "ask" });
    await session.answer();
    reply(await session.settled(), "allow");
  });
});

test("a NUL in a streamed reply loses none of the text after it", async ({ holdfast, fake }) => {
  const [second, third] = [gate(), gate()];
  fake.on("Hello", async (agent) => {
    agent.say("One\0 ");
    await second.pass();
    agent.say("two\0 ");
    await third.pass();
    agent.say("three");
  });
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.says("One");
  second.open();
  await session.says("two");
  third.open();
  expect(reply(await session.settled(), "One").text).toBe("One\0 two\0 three");
});

test("a message that a notice interrupts is not doubled when it is sent again whole", async ({ holdfast, fake }) => {
  fake.on("Hello", (agent) => {
    agent.say("The first half, ", "answer");
    agent.update("notice", { severity: "warning", title: "The limit is near." });
    agent.say("and the second.", "answer");
    const content = [{ type: "text", text: "The first half, and the second." }];
    agent.update("agent_message", { messageId: "answer", content });
  });
  const session = await holdfast.start("Hello", { agent: "fake" });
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

test("deleting a session deletes its frame log", async ({ holdfast, fake }) => {
  fake.on("Keep this private", (agent) => agent.say("I will."));
  const session = await holdfast.start("Keep this private", { agent: "fake" });
  await session.settled();
  expect(session.frames()).not.toEqual([]);

  await holdfast.ok("delete", session.id);
  expect(session.frames().length).toBe(0);
});
