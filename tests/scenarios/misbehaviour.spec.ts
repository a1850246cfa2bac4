import {
  BRISK,
  expect,
  gate,
  isAlive,
  kill,
  message,
  onlyHostLeft,
  outcomes,
  peakMemoryMiB,
  reply,
  rowsOf,
  states,
  test,
  textsOf,
  until,
} from "./stories.ts";

test.beforeEach(({ sandbox }) => sandbox.settings({ ...BRISK, debug: { frame_log: false } }));

async function expectOthersUnharmed(holdfast) {
  expect(await holdfast.ok("run", "--agent", "fake", "Hello")).toContain("OK.");
  expect(peakMemoryMiB((await holdfast.api()).hostPid)).toBeLessThan(400);
}

const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

const nonsense = {
  "a frame that is cut off": (agent) => agent.process.write('{"jsonrpc":"2.0","method":"session/upd\n'),
  "JSON that is no frame": (agent) => agent.process.write('null\n[]\n42\n{}\n"text"\n\n{"jsonrpc":"2.0"}\n'),
  "JSON nested 100,000 deep": (agent) =>
    agent.process.write(`{"jsonrpc":"2.0","method":"session/update","params":${nested(100_000)}}\n`),
  "an answer to nothing": (agent) => agent.process.send({ id: "never asked", result: { stopReason: "cancelled" } }),
  "fields of the wrong type": (agent) => {
    agent.process.notify("session/update", { sessionId: 7, update: "yes" });
    for (const kind of [
      "agent_message_chunk",
      "tool_call",
      "plan",
      "usage_update",
      "async_task_spawned",
      "config_option_update",
    ]) {
      agent.update(kind, { content: 1, toolCallId: [], entries: {}, used: -1, asyncTaskId: null, configOptions: "x" });
    }
  },
  "text with a NUL and half a character": (agent) => agent.think("a\u0000b\ud83d"),
  "the end of what never began": (agent) => {
    agent.endTask("ghost");
    agent.endHelper("phantom");
    agent.exit("spectre", 1);
  },
  "20,000 lines of chatter": (agent) => agent.process.write("debug: polling\n".repeat(20_000)),
};
for (const [kind, send] of Object.entries(nonsense)) {
  test(`a turn gets past ${kind}`, async ({ fakeTurn, holdfast }) => {
    const session = await fakeTurn((agent) => {
      send(agent);
      agent.say("Still here.", "last");
    });

    const shown = await session.settled();
    expect(shown.session.completionReason).toBe("turn_complete");
    expect(states(shown)).not.toContain("running");
    reply(shown, "Still here.");
    expect(shown.messages.length).toBeLessThan(200);
    await expectOthersUnharmed(holdfast);
  });
}

test("frames that come twice count once", async ({ fakeTurn, fake }) => {
  const session = await fakeTurn((agent) => {
    for (let time = 0; time < 2; time++) agent.startTask("build", "Run the build");
    const { id } = fake.received.findLast(({ method }) => method === "session/prompt");
    agent.process.send({ id, result: { stopReason: "end_turn" } });
  });
  await session.holding();
  for (let time = 0; time < 2; time++) (await fake.session()).endTask("build");

  const shown = await session.settled();
  expect([states(shown), outcomes(shown)]).toEqual([["completed"], ["completed"]]);
  const rows = await session.rows();
  expect([rowsOf(rows, "tool").length, rowsOf(rows, "footer").length]).toEqual([1, 1]);
});

test("a task whose end comes before its start does not hold the session", async ({ fakeTurn }) => {
  const session = await fakeTurn((agent) => {
    agent.endTask("build");
    agent.startTask("build", "Run the build");
  });
  expect(states(await session.settled())).not.toContain("running");
});

test("a frame past the limit is refused with the limit, under a cap on memory", async ({ fakeTurn, holdfast }) => {
  const session = await fakeTurn((agent) => {
    const megabyte = Buffer.alloc(1_000_000, "x");
    for (let count = 0; count < 600; count++) agent.process.write(megabyte);
    agent.process.write("\n");
  });

  await session.settled();
  expect(JSON.stringify(await session.rows())).toMatch(/\d+ Mi?B/);
  await expectOthersUnharmed(holdfast);
});

test("a flood on stderr neither blocks the agent nor fills the log", async ({ holdfast, sandbox, fake }) => {
  const flood = `yes 'warning: retrying' | head -c 50000000 >&2; head -c 50000000 /dev/zero >&2; exec ${fake.command}`;
  sandbox.settings({ agents: { noisy: { command: sandbox.write("agent.sh", `#!/bin/sh\n${flood}\n`, 0o755) } } });
  const session = await holdfast.start("Go", { agent: "noisy" });

  reply(await session.settled(), "OK.");
  expect(sandbox.read(`${sandbox.data}/logs/host.log`).length).toBeLessThan(1_000_000);
  await expectOthersUnharmed(holdfast);
});

test("an agent that dies in the middle of a frame keeps what it had said", async ({ fakeTurn, fake }) => {
  const session = await fakeTurn((agent) => {
    agent.say("So far so good.");
    agent.process.write('{"jsonrpc":"2.0","meth');
    return gate().pass();
  });
  await session.says("So far so good.");
  kill((await fake.session()).process.pid);

  const shown = await session.settled();
  expect(shown.session.completionReason).toBe("crashed");
  reply(shown, "So far so good.");
});

for (const method of ["initialize", "session/new"]) {
  test(`an agent that never answers ${method} can be stopped, and the prompt is kept`, async ({ holdfast, fake }) => {
    const never = gate();
    fake.handle(method, () => never.pass());
    const session = await holdfast.start("Go", { agent: "fake" });
    await never.reached();
    expect((await session.state()).session.activity).toBe("starting");

    await holdfast.ok("stop", session.id);
    const shown = await session.settled();
    expect([shown.session.completionReason, textsOf(shown, "user")]).toEqual(["interrupted", ["Go"]]);
    await onlyHostLeft(holdfast);
  });
}

test("an agent that stops reading its input, with a large prompt on the way, can be stopped", async ({
  holdfast,
  fake,
}) => {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  const { pid } = (await fake.session()).process;
  kill(pid, "SIGSTOP");
  await session.send("x".repeat(5_000_000));
  await expectOthersUnharmed(holdfast);

  await session.stop();
  await until(
    () => session.state(),
    ({ session }) => session.completionReason === "interrupted",
  );
  await until(() => !isAlive(pid));
});

test("a task's Stop that is never answered gives the Stop back, with a notice", async ({ fakeHold, fake }) => {
  fake.handle("_session/async_task/stop", () => gate().pass());
  const { session } = await fakeHold();
  const view = await session.view();
  await session.call("stop_session_async_task", { taskId: "build" });
  await view.until(({ state }) => state.hold.tasks[0].notice);

  await session.stop("waiting");
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
});

const endless = {
  tasks: { limit: /1000 tasks/, one: (agent, id) => agent.startTask(id, "One more") },
  helpers: { limit: /1000 tasks/, one: (agent, id) => agent.startHelper(id, "One more") },
  "tool calls": { limit: /5000 tool calls/, one: (agent, id) => agent.tool(id, { status: "in_progress" }) },
  requests: { limit: /200 requests/, one: (agent) => agent.ask("One more?") },
};
for (const [kind, { limit, one }] of Object.entries(endless)) {
  test(`an agent that opens endless ${kind} is ended, with the limit`, async ({ fakeTurn, holdfast }) => {
    const session = await fakeTurn(
      (agent) => {
        for (let number = 0; number < 20_000; number++) one(agent, `number-${number}`);
        return gate().pass();
      },
      { permissions: "ask" },
    );

    const { controls, hold } = await until(
      () => session.state(),
      (state) => state.session.status === "error",
    );
    expect([controls.nudge.problem.message, hold.tasks, controls.requests]).toEqual([
      expect.stringMatching(limit),
      [],
      [],
    ]);
    await expectOthersUnharmed(holdfast);
  });
}

test("a message with too many attachments, or too much in them, is refused with the limit", async ({ fakeTurn }) => {
  const session = await fakeTurn(() => {});
  const upload = await session.call("upload_attachment", { name: "log.txt", data: btoa("x".repeat(1_000_000)) });
  for (const [count, limit] of [
    [201, /200 attachments/],
    [101, /100 MB/],
  ]) {
    const sent = { message: { ...message("Read these"), attachments: Array(count).fill(upload) }, delivery: "now" };
    await expect(session.call("send_message", sent)).rejects.toMatchObject({
      code: "too_large",
      message: expect.stringMatching(limit),
    });
  }
});
