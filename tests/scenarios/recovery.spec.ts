import {
  agents,
  card,
  currentClaudes,
  expect,
  gate,
  kill,
  onlyHostLeft,
  outcomes,
  reply,
  rowsOf,
  states,
  test,
  textsOf,
} from "./stories.ts";

const TWO = { "Run the build": {}, "Run the tests": {} };
const LOST = { status: "completed", completionReason: "hold_lost", resumable: true };

async function expectNudgeResumes(holdfast, model, session) {
  const { nudge } = (await session.state()).controls;
  expect(nudge.text).toMatch(/Run the build.*Run the tests/s);
  model.on("Run the tests", "I will start them again.");

  // With the default cap of a day, this ends only if nothing left over from before is waited on.
  await holdfast.ok("resume", session.id);
  await session.says("I will start them again.");
  const shown = await session.settled();
  expect(shown.session).toMatchObject({ completionReason: "turn_complete", resumable: false });
  expect(textsOf(shown, "user")[1]).toMatch(/Run the build.*Run the tests/s);
  expect(model.heard()).toContain("Start the work");
  expect(states(shown)).toEqual(["ended_with_session", "ended_with_session"]);
  reply(shown, "It is under way.");
}

for (const agent of currentClaudes) {
  test(`kill -9 of ${agent.title} ends both tasks for good, and the nudge resumes`, async ({
    holdOn,
    holdfast,
    model,
  }) => {
    const { session } = await holdOn(TWO, { agent });
    const [pid] = await holdfast.agentPids();
    const killedAt = Date.now();
    kill(pid);

    const shown = await session.settled();
    expect(shown.session).toMatchObject(LOST);
    expect(outcomes(shown)).toEqual(["completed"]);
    for (const task of (await session.call("get_session")).tasks) {
      expect(task.state).toBe("ended_with_session");
      expect(task.endedAt - killedAt).toBeLessThan(2000);
    }
    expect(card(await session.rows(), "run-the-build").body.command.badge).toBe("ended with the session");
    await onlyHostLeft(holdfast);

    await holdfast.stopHost();
    expect(await session.show()).toMatchObject({ session: LOST, tasks: shown.tasks, messages: shown.messages });
    await expectNudgeResumes(holdfast, model, session);
  });

  test(`after kill -9 of the host, the next one ends what ${agent.title} left, and the nudge resumes`, async ({
    holdOn,
    holdfast,
    model,
  }) => {
    const deaf = { before: "trap '' TERM HUP INT" };
    const { session } = await holdOn({ ...TWO, "Run the tests": deaf }, { agent });
    await holdfast.killHost();

    const shown = await session.show();
    expect(shown).toMatchObject({ session: LOST, hold: { holding: false } });
    expect(states(shown)).toEqual(["ended_with_session", "ended_with_session"]);
    expect(textsOf(shown, "notice").join("\n")).toMatch(/Run the build.*Run the tests/s);
    await onlyHostLeft(holdfast);

    await holdfast.stopHost();
    expect(await session.show()).toMatchObject({ session: LOST, tasks: shown.tasks, messages: shown.messages });
    await expectNudgeResumes(holdfast, model, session);
  });
}

for (const victim of ["agent", "host"]) {
  test(`when the ${victim} dies mid-turn, the turn has failed, its text stays and its request is withdrawn`, async ({
    fakeTurn,
    holdfast,
    fake,
  }) => {
    const session = await fakeTurn(
      async (agent) => {
        agent.say("First the cache.");
        agent.command("clean", "make clean");
        await agent.ask("Delete the cache");
      },
      { permissions: "ask" },
    );
    await session.asks();
    await session.send("Then the logs");

    if (victim === "host") await holdfast.killHost();
    else kill((await fake.session()).process.pid);

    const shown = await session.settled();
    expect(shown).toMatchObject({
      session: { status: "error", completionReason: "crashed", resumable: true },
      turns: [{ outcome: "failed" }],
      requests: [],
      queue: [{ text: "Then the logs" }],
    });
    reply(shown, "First the cache.");
    const rows = await session.rows();
    expect(rowsOf(rows, "request")).toMatchObject([{ body: { state: "withdrawn" } }]);
    expect(card(rows, "make clean").body.status).toBe("ended_with_session");
    expect((await session.state()).queue.paused).toBe(true);
  });
}

test("a crash of the agent's inner program, under a living adapter, also ends its tasks", async ({
  holdOn,
  holdfast,
  sandbox,
}) => {
  const { session, jobs } = await holdOn(TWO, { agent: agents.claude });
  const [adapter] = await holdfast.agentPids();
  for (const { pid, parent } of sandbox.processes()) if (parent === adapter) kill(pid);

  const shown = await session.settled();
  expect(shown.session.resumable).toBe(true);
  expect(states(shown)).not.toContain("completed");
  for (const job of jobs) await job.ended();
});

test("an agent that cannot resume starts afresh, and the transcript says so", async ({ holdfast, fake }) => {
  fake.capabilities = {};
  const session = await holdfast.start("Remember the number 7", { agent: "fake" });
  await session.settled();
  await holdfast.stopHost();

  await holdfast.ok("send", session.id, "Which number?");
  const shown = await session.show();
  expect(fake.calls("session/new")).toHaveLength(2);
  expect(textsOf(shown, "notice")).toEqual([expect.stringMatching(/memory/)]);
  expect(textsOf(shown, "user")).toEqual(["Remember the number 7", "Which number?"]);
});

test("an agent that has forgotten the session starts afresh too", async ({ holdfast, fake }) => {
  fake.handle("session/resume", () => Promise.reject({ code: -32002, message: "No such session" }));
  const session = await holdfast.start("Remember the number 7", { agent: "fake" });
  await session.settled();
  await holdfast.stopHost();

  await holdfast.ok("send", session.id, "Which number?");
  expect(textsOf(await session.show(), "notice")).toEqual([expect.stringMatching(/memory/)]);
});

test("a resume without the provider's variables asks before it sends the history elsewhere", async ({
  holdfast,
  model,
}) => {
  const session = await holdfast.start("Keep this between us");
  await session.settled();
  await holdfast.stopHost();
  const requests = model.requests.length;

  const env = { ANTHROPIC_BASE_URL: undefined, ANTHROPIC_API_KEY: undefined };
  const { status, stderr } = await holdfast.spawn(["send", session.id, "Go on"], { env }).exited;
  expect(status).toBe(1);
  expect(stderr).toContain("ANTHROPIC_BASE_URL");
  expect(session.sent("session/prompt")).toHaveLength(1);
  expect(model.requests).toHaveLength(requests);
});

test("twenty sessions opened and deleted leave no process behind", async ({ holdfast, holdOn, sandbox, model }) => {
  test.slow();
  const never = gate();
  model.on("Think it over", ["Thinking", never]);
  const { hostPid } = await holdfast.api();

  for (let number = 0; number < 20; number++) {
    const agent = currentClaudes[number % 2];
    const moments = [
      () => holdfast.start("Just started", { agent }),
      async () => (await holdOn({ [`Build ${number}`]: {} }, { agent })).session,
      () => reaching(holdfast.start("Think it over", { agent }), (session) => session.says("Thinking")),
      () => reaching(holdfast.start("Say hello", { agent }), (session) => session.settled()),
      async () => (await holdOn({ [`Build ${number}`]: { before: "trap '' TERM" } }, { agent })).session,
    ];
    await holdfast.ok("delete", (await moments[number % moments.length]()).id);
  }

  expect(sandbox.processes()).toMatchObject([{ pid: hostPid }]);
  expect(await (await holdfast.api()).call("list_sessions")).toEqual([]);
});

async function reaching(started, moment) {
  const session = await started;
  await moment(session);
  return session;
}
