// `CRASHES=200 CRASH_SEED=7 npm test -- crashes` kills the host more often, and at other moments.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "./database.ts";
import { expect, isAlive, message, test, until } from "./stories.ts";

const CRASHES = Number(process.env.CRASHES ?? 20);
const SEED = Number(process.env.CRASH_SEED ?? 1);
const SESSIONS = 4;

/** Whole numbers below a bound, the same ones for the same seed. */
function dice(seed: number) {
  return (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
}

/** A turn with a bit of everything. Its task outlives it. */
async function busyTurn(agent) {
  const id = crypto.randomUUID();
  agent.startTask(id, "Run the build");
  for (let step = 0; step < 8; step++) {
    agent.say(`Step ${step}. `, id);
    agent.output(id, `compiled unit ${step}\n`);
    if (step % 3 === 2) agent.tool(`${id}-${step}`, { title: "Read a file" });
    await sleep(4);
  }
  await agent.ask("Delete the cache");
  setTimeout(() => agent.endTask(id), 60);
}

/** Sends until the host is gone, and notes what it acknowledged and what it showed. */
async function useUntilCrash(api, cwd: string, seen) {
  try {
    const first = message(`Work on ${crypto.randomUUID()}`);
    const start = { cwd, agent: { type: "known", id: "fake" }, message: first, permissions: "allow", options: {} };
    const { id: sessionId } = await api.call("create_session", start);
    const record = { sessionId, acknowledged: [first.text], view: undefined };
    seen.push(record);
    record.view = await api.subscribe({ type: "session", sessionId, helper: null });
    for (let count = 0; !api.closed; count++) {
      const next = message(`Work on ${crypto.randomUUID()}`);
      await api.call("send_message", { sessionId, message: next, delivery: count % 3 ? "after_turn" : "now" });
      record.acknowledged.push(next.text);
      await sleep(40);
    }
  } catch (error) {
    if (error.code !== "disconnected") throw error;
  }
}

async function expectRecovered(session, { acknowledged, view }) {
  const { state, tasks, turns } = await session.call("get_session");
  const rows = await session.rows();
  const prompts = [...rows.filter((row) => row.body.type === "user"), ...state.queue.items].map(({ text }) => text);
  expect(prompts.filter((text) => acknowledged.includes(text)).sort(), "acknowledged prompts").toEqual(
    acknowledged.sort(),
  );

  // The label of a turn's fold is worked out anew when the turn ends.
  for (const shown of view?.rows.filter((row) => row.body.type !== "work") ?? []) {
    expect(rows.find((row) => row.id === shown.id)?.text.slice(0, shown.text.length), "a row that was shown").toBe(
      shown.text,
    );
  }

  const words = [
    state.session.status,
    ...tasks.map((task) => task.state),
    ...turns.map((turn) => turn.outcome),
    ...rows.map(({ body }) => body.status ?? body.state),
    ...state.queue.items.map(({ sending }) => sending && "sending"),
  ];
  expect(words.filter((word) => /^(queued|running|stopping|pending|open|sending)$/.test(word))).toEqual([]);
}

test(`${CRASHES} kills of a busy host lose nothing and leave nothing running (seed ${SEED})`, async ({
  holdfast,
  sandbox,
  fake,
}) => {
  test.setTimeout(60_000 + CRASHES * 15_000);
  sandbox.settings({ debug: { frame_log: false } });
  fake.on("Work on", busyTurn);
  const roll = dice(SEED);

  for (let crash = 1; crash <= CRASHES; crash++) {
    await test.step(`kill ${crash}`, async () => {
      const api = await holdfast.api();
      const [seen, prompts] = [[], fake.calls("session/prompt").length];
      const users = Array.from({ length: SESSIONS }, () => useUntilCrash(api, sandbox.project, seen));
      // One kill in four falls among the starts. The others wait for work, however slow the machine.
      if (crash % 4) await until(() => fake.calls("session/prompt").length > prompts);
      await sleep(roll(crash % 4 ? 600 : 100));
      await holdfast.killHost();
      await Promise.all(users);

      const { hostPid } = await holdfast.api();
      for (const record of seen) await expectRecovered(holdfast.session(record.sessionId), record);
      await until(
        () => sandbox.processes(),
        (left) => left.every(({ pid }) => pid === hostPid),
      );
      expect(await sql(sandbox, "PRAGMA integrity_check")).toBe("ok");
      expect(isAlive(hostPid)).toBe(true);
    });
  }

  const sessions = await (await holdfast.api()).call("list_sessions");
  expect(sessions.filter(({ status }) => ["queued", "running"].includes(status))).toEqual([]);
  expect(sessions.map(({ completionReason }) => completionReason)).toContain("crashed");
});
