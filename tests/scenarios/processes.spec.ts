import { agents, background, callsForUser, expect, kill, shell, states, test, until } from "./stories.ts";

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
  const calls = await callsForUser(holdfast);
  const daemon = sandbox.job("daemon");
  model.on("Start the daemon", shell(`setsid --fork ${daemon.command} ${QUIET}`), "It is up.");
  const session = await holdfast.start("Start the daemon");
  await session.task("daemon.sh", "running");
  const news = await until(() => calls().find(({ reason }) => reason === "settled"));
  daemon.finish();
  await daemon.ended();
  expect(news.body).not.toContain("Nothing is left running");
});

test.describe("processes left by an agent that reports no tasks", () => {
  test("keep its agent warm, but are ended with it by Stop everything", async ({ holdfast, sandbox, model }) => {
    sandbox.settings({ hold: { warm_for: "500ms" } });
    const server = sandbox.job("server");
    model.on("Start the server", background(server.command), "It is up.");
    const session = await holdfast.start("Start the server", { agent: agents.opencode });
    await session.task("server.sh", "running");
    await session.settled();

    const holder = await holdfast.agentPids();
    await (await holdfast.start("Say hello")).settled();
    await expect.poll(() => holdfast.agentPids()).toEqual(holder);
    expect(holder).toHaveLength(1);

    await holdfast.ok("stop", session.id, "--all");
    await server.ended();
  });

  test("are ended only by their own Stop if they detached themselves", async ({ holdfast, sandbox, model }) => {
    const daemon = sandbox.job("daemon");
    model.on("Start the daemon", shell(`setsid --fork ${daemon.command} > /dev/null 2>&1 < /dev/null`), "It is up.");
    const session = await holdfast.start("Start the daemon", { agent: agents.opencode });
    const task = await session.task("daemon.sh", "running");
    await session.settled();

    await holdfast.ok("stop", session.id, "--all");
    await holdfast.stopHost();
    expect(daemon.running).toBe(true);
    expect(states(await session.show())).toEqual(["running"]);

    await holdfast.ok("stop", session.id, "--task", task.id);
    await daemon.ended();
    await session.task("daemon.sh", "stopped");
  });

  test("leave the tray when they end by themselves", async ({ holdfast, sandbox, model }) => {
    const server = sandbox.job("server");
    model.on("Start the server", background(server.command), "It is up.");
    const session = await holdfast.start("Start the server", { agent: agents.gemini });
    await session.task("server.sh", "running");

    server.finish();
    await expect.poll(async () => (await session.state()).hold.tasks).toEqual([]);
  });
});

for (const agent of [agents.claude, agents.opencode, agents.gemini]) {
  test(`a command of ${agent.title} that outlives Stop reply is listed or ended`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const server = sandbox.job("server");
    const start = sandbox.job("start", { before: `(nohup ${server.command} > /dev/null 2>&1 &)` });
    model.on("Start it", shell(start.command), "Done.");
    const session = await holdfast.start("Start it", { agent });
    await server.started();
    await session.stop("reply");
    await session.settled();
    await session.until(({ hold }) => !server.running || hold.tasks.some(({ name }) => name.includes(".sh")));
  });
}

for (const victim of ["agent", "host"]) {
  test(`a daemon that starts just before the ${victim} dies lives on, and the shell that started it does not`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const daemon = sandbox.job("daemon");
    const build = sandbox.job("build", { before: `setsid --fork ${daemon.command} ${QUIET}` });
    model.on("Build it", shell(build.command));
    const session = await holdfast.start("Build it");
    await Promise.all([daemon.started(), build.started()]);
    const [agent] = await holdfast.agentPids();

    if (victim === "host") await holdfast.killHost();
    kill(agent);
    await session.settled();
    expect([daemon.running, build.running]).toEqual([true, false]);
    if (victim === "host") daemon.finish();
    else await holdfast.ok("stop", session.id, "--task", (await session.task("daemon.sh", "running")).id);
    await daemon.ended();
  });
}
