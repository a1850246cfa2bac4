// The same stories for every agent, in each protocol version. The harness checks every frame against the schema.
import {
  agents,
  background,
  card,
  expect,
  failure,
  gate,
  linesOf,
  outcomes,
  reply,
  rowsOf,
  shell,
  states,
  test,
  textsOf,
  think,
} from "./stories.ts";

/** `tasks`: it reports its background work. `wakes`: a task's end starts a continuation. `stops`: one task alone. */
const abilities = [
  { agent: agents.claude, version: 2, tasks: true, wakes: true, stops: true },
  { agent: agents.claudeV1, version: 1, tasks: true, wakes: true, stops: true },
  { agent: agents.claudeOld, version: 1, tasks: true, wakes: true, stops: false },
  { agent: agents.codex, version: 2, tasks: true, wakes: false, stops: true },
  { agent: agents.codexV1, version: 1, tasks: true, wakes: false, stops: true },
  { agent: agents.opencode, version: 1, tasks: false, wakes: false, stops: true },
  { agent: agents.gemini, version: 1, tasks: false, wakes: false, stops: true },
];

for (const { agent, version, tasks, wakes, stops } of abilities) {
  test.describe(agent.title, () => {
    test("replies, after a thought and a command", async ({ holdfast, model }) => {
      model.on(
        "Say hello",
        [think("**Greeting** A short one will do."), shell("echo $((6 * 7))")],
        ["Hello, ", "wörld."],
      );
      const session = await holdfast.start("Say hello", { agent });

      const shown = await session.settled();
      expect(shown).toMatchObject({ session: { completionReason: "turn_complete" }, tasks: [] });
      expect(reply(shown, "Hello")).toMatchObject({ text: "Hello, wörld.", acpOrigin: null });
      expect(textsOf(shown, "user")).toEqual(["Say hello"]);
      expect(textsOf(shown, "thought").join()).toContain("A short one will do.");
      const rows = await session.rows();
      expect(linesOf(card(rows, "echo").body.command.output)).toEqual(["42"]);
      expect(rowsOf(rows, "unknown")).toEqual([]);
      expect(session.frames().find(({ frame }) => frame.result?.protocolVersion).frame.result.protocolVersion).toBe(
        version,
      );
    });

    test("asks for permission, and takes yes and no for an answer", async ({ holdfast, sandbox, model }) => {
      model.on("Mark the first", shell("touch first.txt", "Mark the first", { escalate: true }), "Marked.");
      model.on("Mark the second", shell("touch second.txt", "Mark the second", { escalate: true }), "Left alone.");
      const session = await holdfast.start("Mark the first", { agent, permissions: "ask" });
      await session.asks();
      expect((await session.state()).controls.requests[0].command).toContain("touch first.txt");
      expect(sandbox.has("first.txt")).toBe(false);
      await session.answer("allow_once");
      await session.settled();
      expect(sandbox.has("first.txt")).toBe(true);

      await session.send("Mark the second");
      await session.answer("reject_once");
      await session.settled();
      expect(sandbox.has("second.txt")).toBe(false);
      expect(rowsOf(await session.rows(), "request").map((row) => row.body.state)).toEqual(["allowed", "denied"]);
    });

    test(
      tasks ? "holds for a background shell" : "settles, with its background shell listed",
      async ({ holdfast, sandbox, model }) => {
        const build = sandbox.job("build", { after: "echo built" });
        model.on("Start the build", background(build.command), "It is under way.");
        model.afterTask(build.command, "The build passed.");
        const session = await holdfast.start("Start the build", { agent });
        await session.task("build.sh", "running");
        const waiting = await (tasks ? session.holding() : session.settled());
        expect(waiting.tasks).toMatchObject([{ kind: tasks ? "shell" : "process", state: "running" }]);

        await build.started();
        build.finish();
        await session.task("build.sh", "completed");
        const shown = await session.settled();
        expect(shown.session.completionReason).toBe("turn_complete");
        expect(textsOf(shown, "assistant").includes("The build passed.")).toBe(wakes);
        if (!tasks) return;
        const { command } = card(await session.rows(), build.command).body;
        expect([command.badge, linesOf(command.output)]).toEqual(["exit 0", ["built"]]);
      },
    );

    test(stops ? "stops one task of two" : "offers no Stop for one task", async ({ holdfast, sandbox, model }) => {
      const [watch, build] = [sandbox.job("watch"), sandbox.job("build")];
      model.on("Start both", background(watch.command), background(build.command), "Both are under way.");
      const session = await holdfast.start("Start both", { agent });
      await session.says("Both are under way.");
      const task = await session.task("watch.sh", "running");
      await session.task("build.sh", "running");
      await Promise.all([watch.started(), build.started()]);
      expect((await session.state()).hold.tasks.map(({ canStop }) => canStop)).toEqual([stops, stops]);
      if (!stops) return;

      await holdfast.ok("stop", session.id, "--task", task.id);
      await session.task("watch.sh", "stopped");
      expect([watch.running, build.running]).toEqual([false, true]);
      expect(states(await session.show()).sort()).toEqual(["running", "stopped"]);
    });

    test("is cancelled mid-reply, and takes the next message", async ({ holdfast, model }) => {
      model.on("Write an essay", ["In the beginning there was a long first sentence.\n\n", gate(), "The end."]);
      model.on("Make it short", "Short.");
      const session = await holdfast.start("Write an essay", { agent });
      await session.says("In the beginning");
      const before = await holdfast.agentPids();

      await holdfast.ok("stop", session.id);
      const stopped = await session.settled();
      expect(stopped.session).toMatchObject({ status: "cancelled", completionReason: "interrupted", resumable: true });
      expect(rowsOf(await session.rows(), "footer")).toMatchObject([
        { text: expect.stringMatching(/^You stopped after/) },
      ]);

      expect(await holdfast.ok("send", session.id, "Make it short")).toContain("Short.");
      expect(outcomes(await session.show())).toEqual(["stopped", "completed"]);
      expect(await holdfast.agentPids()).toEqual(before);
    });

    test("is cancelled mid-command, and what the card says of the command is true", async ({
      holdfast,
      sandbox,
      model,
    }) => {
      const check = sandbox.job("check");
      model.on("Check it", shell(check.command));
      const session = await holdfast.start("Check it", { agent });
      await check.started();
      await expect.poll(async () => card(await session.rows(), check.command)).toBeDefined();
      await session.stop("reply");

      // Codex spares the command, which becomes a task.
      const spared = agent.id === "codex";
      await (spared ? session.holding() : Promise.all([session.settled(), check.ended()]));
      expect(check.running).toBe(spared);
      expect(card(await session.rows(), check.command).body.command.badge).toBe(spared ? "live" : "stopped");
    });

    test("resumes after a restart with its memory, and no row twice or lost", async ({ holdfast, model }) => {
      model.on("Remember the number 7", shell("echo noted"), "I will remember.");
      model.on("Which number", "It was 7.");
      const session = await holdfast.start("Remember the number 7", { agent });
      await session.settled();
      const before = await session.rows();
      await holdfast.stopHost();

      await holdfast.ok("send", session.id, "Which number was it?");
      const rows = await session.rows();
      expect(rows.slice(0, before.length)).toEqual(before);
      const added = rows.slice(before.length).filter((row) => ["user", "assistant", "tool"].includes(row.body.type));
      expect(added.map((row) => row.text)).toEqual(["Which number was it?", "It was 7."]);
      expect(model.heard()).toContain("Remember the number 7");
    });

    test("shows the model's refusal as a failed turn", async ({ holdfast, model }) => {
      model.on("Say hello", failure("The credit has run out"));
      const session = await holdfast.start("Say hello", { agent });

      const shown = await session.settled();
      expect(shown.session).toMatchObject({ status: "error", completionReason: "failed", resumable: true });
      expect(outcomes(shown)).toEqual(["failed"]);
      expect(JSON.stringify(await session.rows())).toContain("The credit has run out");
    });
  });
}
