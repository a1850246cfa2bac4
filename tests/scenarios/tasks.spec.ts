import { card, currentClaudes, expect, kill, linesOf, rowsOf, states, test, textsOf, tool } from "./stories.ts";

for (const agent of currentClaudes) {
  test(`a task that ${agent.title} stops by itself reads stopped`, async ({ holdOn, model }) => {
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    const [, id] = /tasks\/(\w+)\.output/.exec(JSON.stringify(model.requests))!;
    model.on("Drop the build", tool("TaskStop", { task_id: id }), "It is dropped.");
    await session.send("Drop the build");
    await jobs[0].ended();
    expect(states(await session.settled())).toEqual(["stopped"]);
  });

  test(`a task of ${agent.title} that is killed from outside does not read finished`, async ({ holdOn, model }) => {
    model.afterTask("Run the build", "It died.");
    const { session, jobs } = await holdOn({ "Run the build": {} }, { agent });
    kill(jobs[0].pid!);
    await session.settled();
    expect((await session.task("Run the build")).state).toBe("failed");
  });
}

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

test("an agent that uses its ids again, in a later turn and after a restart, overwrites nothing", async ({
  fakeTurn,
  holdfast,
  fake,
}) => {
  let round = 0;
  const session = await fakeTurn((agent) => {
    agent.startTask("build", `Build ${++round}`);
    agent.output("build", `output ${round}\n`);
    agent.say(`Reply ${round}`, "message");
  });
  await session.holding();
  (await fake.session()).endTask("build", "failed");
  await session.send("Go again");
  await session.task("Build 2", "running");
  await holdfast.stopHost();
  await session.send("Go again");

  await holdfast.ok("stop", session.id, "--task", (await session.task("Build 3", "running")).id);
  const shown = await session.settled();
  expect(states(shown)).toEqual(["failed", "ended_with_session", "stopped"]);
  expect(textsOf(shown, "assistant")).toEqual(["Reply 1", "Reply 2", "Reply 3"]);
  const outputs = rowsOf(await session.rows(), "tool").map(({ body }) => linesOf(body.command.output));
  expect(outputs).toEqual([["output 1"], ["output 2"], ["output 3"]]);
});
