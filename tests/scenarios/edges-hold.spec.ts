import { background, card, currentClaudes, expect, helper, shell, test, tool } from "./stories.ts";

for (const agent of currentClaudes) {
  test(`a command that ${agent.title} moves to the background at its timeout holds the session`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const build = sandbox.job("build", { before: "echo compiling", after: "exit 3" });
    const call = tool("Bash", { command: build.command, description: "Run the build", timeout: 1000 });
    model.on("Build it", call, "It is slow.");
    model.afterTask("Run the build", "It failed.");
    const session = await holdfast.start("Build it", { agent });
    await session.holding();
    build.finish();
    await session.says("It failed.");
    await session.settled();
    expect(card(await session.rows(), "build.sh").body.command.badge).toBe("exit 3");
  });
}

test("Stop waiting on a helper beside a kept server starts no new work", async ({ holdfast, sandbox, model }) => {
  const [server, search] = [sandbox.job("server"), sandbox.job("search")];
  const steps = [background(server.command, "Dev server"), helper("Search the logs", "Look through the logs")];
  model.on("Start the work", ...steps, "It is under way.");
  model.on("Look through the logs", shell(search.command), "Found it.");
  model.afterTask("Search the logs", shell("touch carried-on"), "I did it myself.");
  const session = await holdfast.start("Start the work");
  await session.holding(2);
  await search.started();
  await session.call("keep_task_running", { taskId: (await session.task("Dev server")).id, keep: true });

  await session.stop("waiting");
  await session.settled();
  await session.send("Say hello");
  const shown = await session.until(({ turns, session }) => turns.length === 2 && session.status !== "running");
  expect(sandbox.has("carried-on"), JSON.stringify(shown.messages.map(({ text }) => text))).toBe(false);
  expect(server.running).toBe(true);
});
