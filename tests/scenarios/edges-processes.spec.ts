import { readdirSync } from "node:fs";
import { agents, background, expect, failure, kill, shell, states, test, until } from "./stories.ts";

const QUIET = "> /dev/null 2>&1 < /dev/null";

const liveTasks = async (session) => (await session.state()).hold.tasks.map(({ name }) => name).join();

test("a server that a background command leaves behind is listed", async ({ holdfast, sandbox, model }) => {
  const server = sandbox.job("server");
  const start = sandbox.job("start", { after: `${server.command} ${QUIET} &` });
  model.on("Start the server", background(start.command, "Start it"), "It is starting.");
  model.afterTask("Start it", "It is up.");
  const session = await holdfast.start("Start the server");
  await session.holding();
  start.finish();
  await server.started();
  await session.settled();

  expect(server.running).toBe(true);
  await expect.poll(() => liveTasks(session)).toContain("server.sh");
});

test("a server stays listed when the script that started it exits", async ({ holdfast, sandbox, model }) => {
  const server = sandbox.job("server");
  const start = sandbox.job("start", { before: `${server.command} ${QUIET} &` });
  model.on("Start the server", background(start.command), "It is up.");
  const session = await holdfast.start("Start the server", { agent: agents.opencode });
  await session.task("start.sh", "running");
  await session.settled();
  await server.started();

  start.finish();
  await session.task("start.sh", "completed");
  expect(server.running).toBe(true);
  await expect.poll(() => liveTasks(session)).toContain("server.sh");
});

test("a daemon that a running task started outlives a crash of the agent", async ({ holdfast, sandbox, model }) => {
  const daemon = sandbox.job("daemon");
  const prepare = sandbox.job("prepare");
  const build = sandbox.job("build", { before: `${prepare.command}; setsid --fork ${daemon.command} ${QUIET}` });
  model.on("Start the build", background(build.command, "Run the build"), "It is under way.");
  const session = await holdfast.start("Start the build");
  await session.holding();
  prepare.finish();
  await daemon.started();
  // The host looks for new daemons every few seconds.
  const records = `${sandbox.data}/processes`;
  await until(() =>
    readdirSync(records).some((name) => sandbox.read(`${records}/${name}`).includes(`:${daemon.pid},`)),
  );

  kill((await holdfast.agentPids())[0]);
  await session.settled();
  await build.ended();
  expect(daemon.running).toBe(true);
  daemon.finish();
  await daemon.ended();
});

test("a daemon that a build started while the agent ran other commands outlives the agent", async ({
  holdfast,
  sandbox,
  model,
}) => {
  const daemon = sandbox.job("daemon");
  const build = sandbox.job("build", { before: `setsid ${daemon.command} ${QUIET} &` });
  model.on("Start the build", background(build.command, "Run the build"), "It is under way.");
  model.on("List the files", shell("ls"), "Here they are.");
  model.afterTask("Run the build", "It is built.");
  const session = await holdfast.start("Start the build");
  await daemon.started();
  await session.send("List the files");
  await session.says("Here they are.");
  build.finish();
  await session.settled();

  await holdfast.stopHost();
  expect(daemon.running).toBe(true);
  daemon.finish();
  await daemon.ended();
});

test("the browser that a sign-in opened stays open when the sign-in is done", async ({ holdfast, sandbox }) => {
  const browser = sandbox.job("browser");
  const agent = sandbox.write(
    "agent.mjs",
    `import { spawn } from "node:child_process";
     import { existsSync } from "node:fs";
     import { createInterface } from "node:readline";
     import { setTimeout } from "node:timers/promises";
     for await (const line of createInterface({ input: process.stdin })) {
       const { id, method } = JSON.parse(line);
       if (method === "authenticate") {
         spawn("${browser.command}", { cwd: "${sandbox.project}", detached: true, stdio: "ignore" }).unref();
         while (!existsSync("${sandbox.project}/signed-in")) await setTimeout(20);
       }
       const result = { protocolVersion: 1, authMethods: [{ id: "web", name: "Browser" }], sessionId: "one" };
       console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
     }`,
  );
  sandbox.settings({ agents: { web: { name: "Web", command: `${process.execPath} ${agent}`, protocol: "v1" } } });

  const signedIn = (await holdfast.api()).call("sign_in_agent", { id: "web", method: "web" });
  await browser.started();
  sandbox.write("signed-in", "");
  await signedIn;
  await holdfast.stopHost();
  expect(browser.running).toBe(true);
  browser.finish();
  await browser.ended();
});

test("the news that a session has settled does not deny a daemon that it left", async ({
  holdfast,
  sandbox,
  model,
}) => {
  const list = await (await holdfast.api()).subscribe({ type: "sessions" });
  const daemon = sandbox.job("daemon");
  model.on("Start the daemon", shell(`setsid --fork ${daemon.command} ${QUIET}`), "It is up.");
  const session = await holdfast.start("Start the daemon");
  await session.task("daemon.sh", "running");
  const news = await until(() => list.eventsOf("attention").find(({ reason }) => reason === "settled"));
  daemon.finish();
  await daemon.ended();
  expect(news.body).not.toContain("Nothing is left running");
});

for (const agent of [agents.claude, agents.claudeV1]) {
  test(`a continuation of ${agent.title} that fails is not announced as finished`, async ({
    holdOn,
    holdfast,
    model,
  }) => {
    const list = await (await holdfast.api()).subscribe({ type: "sessions" });
    model.afterTask("Run the build", failure("Your credit balance is too low."));
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    jobs[0].finish();
    const shown = await session.settled();
    expect(states(shown)).toEqual(["completed"]);
    const news = await until(() => list.eventsOf("attention").find(({ reason }) => reason === "settled"));
    expect(news.body, JSON.stringify([shown.session, shown.messages])).not.toMatch(/^Finished/);
  });
}
