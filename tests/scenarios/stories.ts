import { agents, background, commandLine, expect, test as base, until } from "../harness/index.ts";

export * from "../harness/index.ts";

/** The pinned Claude in both protocol versions. */
export const currentClaudes = [agents.claude, agents.claudeV1];
export const claudes = [...currentClaudes, agents.claudeOld];

/** Timers short enough to wait out. The fake agent has no idle signal, so it always waits for the debounce. */
export const BRISK = { hold: { grace: "200ms", debounce: "200ms" } };

export const MCP_SERVER = commandLine(process.execPath, `${import.meta.dirname}/mcp-server.mjs`);

export const test = base.extend({
  /** Starts a session whose first turn leaves one real script running under each name, and waits for the hold. */
  holdOn: async ({ holdfast, sandbox, model }, use) => {
    await use(async (scripts: Record<string, object>, start = {}) => {
      const names = Object.keys(scripts);
      const jobs = names.map((name) => sandbox.job(name.toLowerCase().replaceAll(" ", "-"), scripts[name]));
      model.on("Start the work", ...jobs.map((job, at) => background(job.command, names[at])), "It is under way.");
      const session = await holdfast.start("Start the work in the background", start);
      await session.holding(jobs.length);
      for (const job of jobs) await job.started();
      return { session, jobs };
    });
  },

  /** Starts a session in which the fake agent plays this turn, for any prompt that says "Go". */
  fakeTurn: async ({ holdfast, fake }, use) => {
    await use((turn, start = {}) => {
      fake.on("Go", turn);
      return holdfast.start("Go", { agent: "fake", ...start });
    });
  },

  /** A hold on the fake agent and its one task, `build`. */
  fakeHold: async ({ holdfast, sandbox, fake }, use) => {
    sandbox.settings(BRISK);
    await use(async (start = {}) => {
      fake.on("Start the build", (agent) => {
        agent.startTask("build", "Run the build");
        agent.say("It is under way.", "first");
      });
      const session = await holdfast.start("Start the build", { agent: "fake", permissions: null, ...start });
      await session.holding();
      return { session, agent: await fake.session() };
    });
  },
});

/** Gives what `show` says once the host has dealt with all that the fake agent has sent so far. */
export function heardAll(session, agent) {
  agent.update("session_info_update", { title: "Seen to the end" });
  return session.until(({ session }) => session.title === "Seen to the end");
}

/** Listens as the list of sessions does. Gives a function for the calls for the user's attention so far. */
export async function callsForUser(holdfast) {
  const list = await (await holdfast.api()).subscribe({ type: "sessions" });
  return () => list.eventsOf("attention");
}

export async function onlyHostLeft(holdfast) {
  const { hostPid } = await holdfast.api();
  await until(
    () => holdfast.sandbox.processes(),
    (left) => left.every(({ pid }) => pid === hostPid),
  );
}

export const textsOf = ({ messages }, role: string): string[] =>
  messages.filter((message) => message.role === role).map((message) => message.text.trim());

/** The one message of the agent's that has these words. */
export function reply({ messages }, words: string) {
  const found = messages.filter(({ role, text }) => role === "assistant" && text.includes(words));
  expect(found, `replies with “${words}” in ${JSON.stringify(messages, null, 1)}`).toHaveLength(1);
  return found[0];
}

export const outcomes = ({ turns }) => turns.map((turn) => turn.outcome);

export const states = ({ tasks }) => tasks.map((task) => task.state);

export const rowsOf = (rows, type: string) => rows.filter((row) => row.body.type === type);

/** The card of the command that has these words. */
export const card = (rows, words: string) => rows.findLast((row) => row.body.command?.command.includes(words));

export const linesOf = (output): string[] => output.lines.map((line) => line.spans.map((span) => span.text).join(""));

/**
 * A transcript must read the same in the view that watched it grow, in a view opened now, and in pages of one row in
 * either direction, which puts a page boundary at every row. Gives the rows.
 */
export async function expectSameEverywhere(session, live) {
  let rows;
  await expect(async () => {
    rows = await session.rows();
    const shown = rows.filter((row) => row.fold === null);
    const known = new Set(live.rows.map((row) => row.id));
    expect(live.rows, "the live view").toEqual(rows.filter((row) => row.fold === null || known.has(row.id)));
    expect((await session.view()).rows, "a second view").toEqual(shown.slice(-200));
    expect(await session.rows({ limit: 1 }), "paged backwards").toEqual(rows);
    expect(await session.rows({ limit: 1, openFolds: [] }), "paged with folds closed").toEqual(shown);
    for (const [at, row] of rows.entries()) {
      const next = await session.page({ at: { type: "after", row: row.id }, limit: 1 });
      expect(next.rows, "paged forwards").toEqual(rows.slice(at + 1, at + 2));
    }
  }).toPass({ timeout: 20_000 });
  return rows;
}
