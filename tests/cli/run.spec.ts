import { readFileSync } from "node:fs";
import { background, expect, gate, shell, test, until } from "../harness/index.ts";

const run = (holdfast, ...args: string[]) => holdfast.spawn(["run", "--agent", "fake", ...args]);
const onlySession = async (holdfast) => holdfast.session((await holdfast.json("list"))[0].id);

test("run holds for Claude's build, asks for an answer, and prints the continuation", async ({
  holdfast,
  sandbox,
  model,
}) => {
  const build = sandbox.job("build");
  model.on("Start the build", background(build.command, "Run the build"), "It is running.");
  model.afterTask("Run the build", shell("touch built"), "The build passed.");
  const program = holdfast.spawn(["run", "--agent", "claude", "--permissions", "ask", "Start the build"]);
  await program.prints("holdfast answer");
  const session = await onlySession(holdfast);
  await holdfast.ok("answer", session.id, "allow");
  await program.prints("Waiting on background task (1)");

  build.finish();
  await program.prints("$ touch built");
  await holdfast.ok("answer", session.id, "allow");

  const { status, stdout, stderr } = await program.exited;
  expect({ status, stdout }).toEqual({ status: 0, stdout: "It is running.\n\nThe build passed.\n" });
  expect(stderr).toMatch(/Continued after .Run the build/);
  expect(sandbox.has("built")).toBe(true);
});

test("the reply goes to stdout, and all else to stderr", async ({ holdfast, fake }) => {
  fake.on("Look", (agent) => {
    agent.think("Where to begin");
    agent.say("Looking.", "first");
    agent.tool("read", { title: "Read notes.md", kind: "read" });
    agent.say("Found ", "second");
    agent.say("it.", "second");
  });
  const { status, stdout, stderr } = await run(holdfast, "Look").exited;
  expect({ status, stdout }).toEqual({ status: 0, stdout: "Looking.\n\nFound it.\n" });
  expect(stderr).toMatch(/^Session \w{8}\nThinking: Where to begin\n• Read notes.md \[completed\]\n$/);
});

test("a prompt of - is read from stdin, whole", async ({ holdfast, fake }) => {
  const input = `First line\n${"é".repeat(500_000)}\nLast line`;
  expect((await holdfast.spawn(["run", "--agent", "fake", "-"], { input }).exited).status).toBe(0);
  expect((await fake.session()).prompt === input).toBe(true);
});

test("--detach prints only the id, and --cwd and --agent-command are followed", async ({ holdfast, fake, sandbox }) => {
  sandbox.write("inner/file", "");
  const result = await holdfast.cli("run", "--detach", "--cwd", "inner", "--agent-command", fake.command, "Hello");
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^[\w-]{36}\n$/), stderr: "" });
  expect((await fake.session()).cwd).toBe(`${sandbox.project}/inner`);
});

test("with --json, stdout is the settled session and nothing else", async ({ holdfast, fake }) => {
  const shown = await holdfast.json("run", "--agent-command", fake.command, "Hello");
  expect(shown.session.status).toBe("completed");
  expect(shown.messages.map(({ text }) => text)).toEqual(["Hello", "OK."]);
});

test("send prints only what follows its message, and watch the latest turn", async ({ holdfast, fake }) => {
  fake.on("Again", (agent) => agent.say("Second reply."));
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  expect(await holdfast.ok("send", session.id.slice(0, 6), "Again")).toBe("Second reply.\n");
  expect(await holdfast.cli("watch", session.id)).toMatchObject({ stdout: "Second reply.\n", stderr: "> Again\n" });
  const [snapshot] = (await holdfast.ok("watch", session.id, "--json")).trim().split("\n");
  expect(JSON.parse(snapshot)).toMatchObject({ type: "session-snapshot", state: { session: { id: session.id } } });
});

test("a send during a turn waits for its own reply, and one with --now does not", async ({ holdfast, fake }) => {
  const [first, second] = [gate(), gate()];
  fake.on("First", () => first.pass());
  fake.on("Second", () => (fake.sessions[0].say("Reply to the second."), second.pass()));
  fake.on("Third", (agent) => agent.say("Reply to the third."));
  const session = await holdfast.start("First", { agent: "fake" });
  await first.reached();
  const sending = holdfast.spawn(["send", session.id, "Second"]);
  await session.until(({ queue }) => queue.length === 1);
  first.open();
  await sending.prints("Reply to the second.");

  expect(await holdfast.ok("send", "--now", session.id, "Third")).toContain("Reply to the third.");
  expect((await sending.exited).status).toBe(0);
});

test.describe("the exit status", () => {
  test("is 1 when the agent answers with an error", async ({ holdfast, fake }) => {
    fake.on("Fail", () => Promise.reject(new Error("The model is overloaded")));
    const { status, stderr } = await run(holdfast, "Fail").exited;
    expect(status).toBe(1);
    expect(stderr).toContain("The model is overloaded");
  });

  test("is 3 at the cap, and resume carries on", async ({ holdfast, fake }) => {
    fake.on("Start it", (agent) => agent.startTask("build", "Run the build"));
    const { status, stderr } = await run(holdfast, "--cap", "300ms", "Start it").exited;
    expect(status).toBe(3);
    const [, id] = /holdfast resume (\w+)/.exec(stderr)!;
    expect(await holdfast.ok("resume", id)).toBe("OK.\n");
    expect((await fake.session()).prompt).toContain("Run the build");
  });

  for (const [during, status, reason] of [
    ["hold", 3, "hold_lost"],
    ["turn", 1, "crashed"],
  ] as const) {
    test(`is ${status} when the host dies in a ${during}`, async ({ holdfast, fake }) => {
      fake.on("Start", (agent) => {
        agent.say("Started.");
        agent.startTask("build", "Run the build");
        return during === "turn" ? gate().pass() : undefined;
      });
      const program = run(holdfast, "Start");
      await program.prints(during === "turn" ? "[live]" : "Waiting on background task");
      await (await onlySession(holdfast)).task("Run the build");
      await holdfast.killHost();
      const result = await program.exited;
      expect(result).toMatchObject({ status, stdout: "Started.\n" });
      expect(result.stderr).toContain("The connection to the host was lost");
      expect(result.stderr).toContain("“Run the build” ended with the agent");
      expect((await holdfast.json("list"))[0].completionReason).toBe(reason);
    });
  }

  test("is 3 when the host is stopped in a hold, and the host stays stopped", async ({ holdfast, fake }) => {
    fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
    const program = run(holdfast, "Start");
    await program.prints("Waiting on background task");
    await holdfast.stopHost();
    expect((await program.exited).status).toBe(3);
    expect((await holdfast.json("host", "status")).running).toBe(false);
  });

  test("is 1 when the session is deleted meanwhile", async ({ holdfast, fake }) => {
    fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
    const program = run(holdfast, "Start");
    await program.prints("Waiting on background task");
    await holdfast.ok("delete", (await onlySession(holdfast)).id);
    // The Stop that comes before the deletion may be seen first.
    expect([1, 3]).toContain((await program.exited).status);
    expect(await holdfast.json("list")).toEqual([]);
  });
});

test.describe("Ctrl-C", () => {
  test("during a reply stops the reply", async ({ holdfast, fake }) => {
    fake.on("Talk", (agent) => (agent.say("Well"), gate().pass()));
    const program = run(holdfast, "Talk");
    await program.prints("Well");
    const { status, stderr } = await program.kill("SIGINT");
    expect(status).toBe(130);
    expect(stderr).toContain("You stopped after");
    expect(stderr).not.toContain("Detached");
    expect((await holdfast.json("list"))[0].completionReason).toBe("interrupted");
  });

  test("while the agent is starting sends it nothing", async ({ holdfast, fake }) => {
    const starting = gate();
    fake.handle("initialize", () => starting.pass());
    const program = run(holdfast, "Talk");
    await starting.reached();
    expect((await program.kill("SIGINT")).status).toBe(130);
    expect((await holdfast.json("list"))[0].completionReason).toBe("interrupted");
    expect(fake.calls("session/prompt")).toEqual([]);
  });

  test("during a reply leaves its tasks running", async ({ holdfast, fake }) => {
    fake.on("Talk", (agent) => (agent.startTask("build", "Run the build"), agent.say("Well"), gate().pass()));
    const program = run(holdfast, "Talk");
    await program.prints("Well");
    expect(await program.kill("SIGINT")).toMatchObject({ status: 130, stderr: expect.stringContaining("Detached") });
    const shown = await (await onlySession(holdfast)).show();
    expect(shown).toMatchObject({ turns: [{ outcome: "stopped" }], tasks: [{ state: "running" }] });
  });

  test("in a hold only detaches, and says how to come back or stop", async ({ holdfast, fake }) => {
    fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
    const program = run(holdfast, "Start");
    await program.prints("Waiting on background task");
    const { status, stderr } = await program.kill("SIGINT");
    expect(status).toBe(130);
    expect(stderr).toMatch(/holdfast watch \w{8}\n.*holdfast stop \w{8}/);
    expect(await (await onlySession(holdfast)).show()).toMatchObject({ hold: { holding: true }, queuePaused: false });
  });

  test("in watch never stops the reply", async ({ holdfast, fake }) => {
    fake.on("Talk", (agent) => (agent.say("Well"), gate().pass()));
    const session = await holdfast.start("Talk", { agent: "fake" });
    const program = holdfast.spawn(["watch", session.id]);
    await program.prints("Well");
    expect((await program.kill("SIGINT")).status).toBe(130);
    expect((await session.show()).turns).toMatchObject([{ outcome: "running" }]);
  });
});

test.describe("streaming", () => {
  const numbers = (count: number) => Array.from({ length: count }, (_, number) => `${number} `);

  test("100,000 chunks arrive whole and in order", async ({ holdfast, fake }) => {
    const chunks = numbers(100_000);
    fake.on("Flood", (agent) => chunks.forEach((chunk) => agent.say(chunk)));
    const { status, stdout } = await run(holdfast, "Flood").exited;
    expect(status).toBe(0);
    expect(stdout === `${chunks.join("")}\n`).toBe(true);
  });

  test("a reader that stalls does not slow the agent, and catches up with no gap or repeat", async ({
    holdfast,
    fake,
  }) => {
    const stalled = gate();
    const replies = numbers(3000).map((number) => number.repeat(400));
    fake.on("Flood", async (agent) => {
      agent.say("Begun, ", "first");
      await stalled.pass();
      agent.say("and finished.", "first");
      for (const [number, reply] of replies.entries()) {
        agent.tool(`step-${number}`, {});
        agent.say(reply, `reply-${number}`);
        if (number % 50 === 0) await new Promise(setImmediate);
      }
    });
    const program = run(holdfast, "Flood");
    await program.prints("Begun");
    const session = await onlySession(holdfast);
    program.child.kill("SIGSTOP");
    stalled.open();
    await until(
      () => session.state(),
      (state) => state.session.status === "completed",
    );
    program.child.kill("SIGCONT");

    const { status, stdout, stderr } = await program.exited;
    expect(status).toBe(0);
    expect(stdout === `${["Begun, and finished.", ...replies].join("\n\n")}\n`).toBe(true);
    expect(stderr.match(/step-\d+/g)).toEqual(replies.map((_, number) => `step-${number}`));
  });

  test("a closed pipe ends the command quietly, and the session goes on", async ({ holdfast, fake }) => {
    const closed = gate();
    fake.on("Talk", async (agent) => (agent.say("One"), await closed.pass(), agent.say("Two")));
    const program = run(holdfast, "Talk");
    await program.prints("One");
    program.child.stdout.destroy();
    closed.open();
    expect(await program.exited).toMatchObject({ status: 141, stderr: expect.stringMatching(/^Session \w+\n$/) });
    expect((await (await onlySession(holdfast)).settled()).session.status).toBe("completed");
  });

  test("no control character from an agent reaches the terminal, by any command", async ({ holdfast, fake }) => {
    const nasty = "a\x1b]0;title\x07b\x1b[2Jc\rd\x08e\u009b31mf\u202eg";
    fake.on("Go", async (agent) => {
      agent.update("session_info_update", { title: nasty });
      agent.think(nasty);
      agent.say(nasty);
      agent.startTask("build", nasty);
      agent.output("build", `${nasty}\n`);
      await agent.ask(nasty, { rawInput: { command: nasty } });
    });
    const program = run(holdfast, "Go");
    await program.prints("holdfast answer");
    const { id } = await onlySession(holdfast);
    await holdfast.ok("send", "--detach", id, nasty);
    const printed = [program.stdout, program.stderr];
    for (const command of [
      ["list"],
      ["show", id],
      ["output", id, "build"],
      ["export", id],
      ["search", "title"],
      ["queue", id],
    ]) {
      printed.push(await holdfast.ok(...command), await holdfast.ok(...command, "--json"));
    }
    for (const text of printed) expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(program.stdout).toContain("a␛]0;title␇b");
    expect((await holdfast.json("show", id)).messages.map(({ text }) => text)).toContain(nasty);
  });
});

test.describe("bad input", () => {
  test("a wrong command line is a usage error that starts nothing", async ({ holdfast }) => {
    for (const [words, ...args] of [
      ["PROMPT", "run"],
      ["empty", "run", " "],
      ["such as 90s", "run", "--cap", "soon", "Hi"],
      ["more than zero", "run", "--cap", "0s", "Hi"],
      ["ID=VALUE", "run", "--option", "model", "Hi"],
      ["ask, allow, deny", "run", "--permissions", "maybe", "Hi"],
      ["cannot be used with", "run", "--agent", "a", "--agent-command", "b", "Hi"],
      ["cannot be used with", "send", "--now", "--after-background", "abc", "Hi"],
      ["cannot be used with", "stop", "abc", "--all", "--task", "t"],
    ]) {
      expect(await holdfast.cli(...args)).toMatchObject({
        status: 2,
        stdout: "",
        stderr: expect.stringContaining(words),
      });
    }
    expect((await holdfast.json("host", "status")).running).toBe(false);
  });

  test("a missing folder or program is named, and the prompt is kept", async ({ holdfast, fake }) => {
    for (const args of [
      ["--agent-command", fake.command, "--cwd", "nowhere"],
      ["--agent-command", "nowhere"],
    ]) {
      const { status, stderr } = await holdfast.cli("run", ...args, "My careful prompt");
      expect(status).toBe(1);
      expect(stderr).toContain("nowhere");
      const titles = (await holdfast.json("list")).map(({ title }) => title);
      expect([stderr, ...titles].join()).toContain("My careful prompt");
    }
  });

  test("an agent that exits at its start is shown with its last words", async ({ holdfast, sandbox }) => {
    const agent = sandbox.write("agent.sh", "#!/bin/sh\necho 'config.json is damaged' >&2\nexit 7\n", 0o755);
    const { status, stderr } = await holdfast.cli("run", "--agent-command", agent, "Hello");
    expect(status).toBe(1);
    expect(stderr).toContain("config.json is damaged");
    expect(stderr).toContain("holdfast resume");
  });

  test("a refused prompt from stdin is saved to a file", async ({ holdfast }) => {
    const { status, stderr } = await holdfast.spawn(["send", "ffff", "-"], { input: "A long piece of work" }).exited;
    expect(status).toBe(1);
    expect(readFileSync(/kept in (.+)/.exec(stderr)![1], "utf8")).toBe("A long piece of work");
  });

  test("with --json an error has a code, on stderr", async ({ holdfast }) => {
    const { status, stdout, stderr } = await holdfast.cli("show", "ffff", "--json");
    expect({ status, stdout, code: JSON.parse(stderr).error.code }).toEqual({
      status: 1,
      stdout: "",
      code: "not_found",
    });
  });
});
