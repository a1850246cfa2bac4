import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import {
  agents,
  card,
  claudes,
  currentClaudes,
  expect,
  linesOf,
  peakMemoryMiB,
  shell,
  test,
  until,
} from "./stories.ts";

const commandOf = async (session, words = "run-the-build") => card(await session.rows(), words).body.command;

async function outputOf(session, from = 0) {
  const [task] = (await session.call("get_session")).tasks;
  return session.call("read_output", { row: task.row, from });
}

for (const agent of claudes) {
  test(`a background command of ${agent.title} streams live and reads its true exit code`, async ({
    holdOn,
    holdfast,
  }) => {
    const build = { before: String.raw`printf '\033[32mcompiling\033[0m\n'`, after: "echo 'it broke'; exit 3" };
    const { session, jobs } = await holdOn({ "Run the build": build }, { agent });
    const view = await session.view();
    await view.until(({ state }) => state.hold.tasks[0].progress === "compiling");
    expect(await commandOf(session)).toMatchObject({
      badge: "live",
      exitCode: null,
      output: { lines: [{ spans: [{ text: "compiling", color: 2 }] }] },
    });
    const follow = holdfast.spawn(["output", "--follow", session.id, view.state.hold.tasks[0].id]);
    await follow.prints("compiling");

    jobs[0].finish();
    expect((await session.settled()).tasks).toMatchObject([{ state: "failed", exitCode: 3 }]);
    const command = await commandOf(session);
    expect(command).toMatchObject({ badge: "exit 3", exitCode: 3 });
    expect(linesOf(command.output)).toEqual(["compiling", "it broke"]);
    expect((await follow.exited).stdout).toBe("compiling\nit broke\n");
  });
}

for (const agent of [...currentClaudes, agents.codex, agents.codexV1]) {
  test(`a failed foreground command of ${agent.title} reads its exit code`, async ({ holdfast, model }) => {
    model.on("Check it", shell("echo 'no such target' >&2; exit 2"), "It failed.");
    const session = await holdfast.start("Check it", { agent });
    await session.settled();

    const command = await commandOf(session, "no such target");
    expect(command).toMatchObject({ badge: "exit 2", exitCode: 2 });
    expect(linesOf(command.output)).toContain("no such target");
  });
}

const floods = {
  "1 GB": {
    after: "echo first; yes 'a line of the flood, long enough to count' | head -c 1000000000; echo; echo last",
  },
  "one line of 4 MB": { after: "echo first; head -c 4194304 /dev/zero | tr '\\0' x; echo; echo last" },
  "invalid UTF-8": {
    after: String.raw`echo first; printf 'caf\xe9 \xff\xfe\n'; head -c 200000 /dev/zero | tr '\0' '\377'; echo; echo last`,
  },
};
for (const agent of currentClaudes) {
  for (const [kind, script] of Object.entries(floods)) {
    test(`${kind} of output from ${agent.title} leaves events, memory and the database bounded`, async ({
      holdOn,
      holdfast,
      sandbox,
    }) => {
      test.slow();
      sandbox.settings({ debug: { frame_log: false } });
      const { session, jobs } = await holdOn({ "Run the build": script }, { agent });
      const view = await session.view();
      jobs[0].finish();
      await until(
        () => session.state(),
        ({ session }) => session.status !== "running",
        300_000,
      );

      expect((await session.show()).tasks).toMatchObject([{ state: "completed", exitCode: 0 }]);
      const output = await outputOf(session);
      const lines = linesOf(output);
      expect(lines.at(-1)).toBe("last");
      // On v2 Claude itself skips ahead in a flood, so the head can be lost. Then the gap must show.
      const gapAtHead = agent === agents.claude && output.lines[0].omitted !== undefined;
      if (!gapAtHead) expect(lines[0].slice(0, 80)).toBe("first");
      expect(Math.max(...view.events.map((event) => JSON.stringify(event).length))).toBeLessThan(256_000);
      expect(peakMemoryMiB((await holdfast.api()).hostPid)).toBeLessThan(200);
      const files = ["holdfast.db", "holdfast.db-wal"].map((name) => statSync(`${sandbox.data}/${name}`).size);
      expect(files[0] + files[1]).toBeLessThan(40_000_000);
    });
  }
}

test("long output keeps its head and tail, and says how much was left out", async ({ fakeHold, holdfast, sandbox }) => {
  sandbox.settings({ debug: { frame_log: false } });
  const { session, agent } = await fakeHold();
  const line = (number) => `line ${String(number).padStart(7, "0")} ${"-".repeat(86)}\n`;
  for (let chunk = 0; chunk < 200; chunk++) {
    agent.output("build", Array.from({ length: 1000 }, (_, at) => line(chunk * 1000 + at)).join(""));
  }
  agent.endTask("build");
  await session.settled();

  const output = await outputOf(session);
  const lines = linesOf(output).map((text) => `${text}\n`);
  expect([lines[0], lines.at(-1)]).toEqual([line(0), line(199_999)]);
  const omitted = output.lines.flatMap((line) => line.omitted ?? []);
  expect(omitted).toHaveLength(1);
  expect(lines.join("").length + omitted[0]).toBe(200_000 * line(0).length);
  expect((await commandOf(session, "build")).output.lines).toHaveLength(20);
  expect(await holdfast.ok("output", session.id, "build")).toMatch(/left out|omitted/);
});

test("a reader catches up from its position with no repeat", async ({ fakeHold }) => {
  const { session, agent } = await fakeHold();
  const print = (from, to) => {
    for (let number = from; number < to; number++) agent.output("build", `step ${number}\n`);
    return until(
      () => outputOf(session),
      (output) => linesOf(output).includes(`step ${to - 1}`),
    );
  };
  const first = await print(0, 50);
  const whole = await print(50, 100);

  const rest = await outputOf(session, first.next);
  expect(rest.lines.length).toBeLessThan(100);
  expect([...first.lines.filter(({ position }) => position < first.next), ...rest.lines]).toEqual(whole.lines);
  for (const at of [1, 95])
    expect((await outputOf(session, whole.lines[at].position)).lines).toEqual(whole.lines.slice(at));
});

test("escape codes and redraws are resolved, also when split across chunks", async ({ fakeHold, holdfast }) => {
  const { session, agent } = await fakeHold();
  const printed = "\x1b]0;a title\x07\x1b[1;31mError\x1b[0m here\n10%\r50%\r\x1b[2K100%\n\x1b[?25ldone\n";
  for (const character of printed) agent.output("build", character);
  agent.endTask("build");
  await session.settled();

  const { output } = await commandOf(session, "build");
  expect(linesOf(output)).toEqual(["Error here", "100%", "done"]);
  expect(output.lines[0].spans[0]).toEqual({ text: "Error", color: 1, bold: true });
  expect(await holdfast.ok("output", session.id, "build")).toBe("Error here\n100%\ndone\n");
});

test("a failed command keeps the agent's explanation on its card", async ({ fakeTurn }) => {
  const session = await fakeTurn((agent) => {
    agent.command("grep", "grep TODO notes.txt");
    agent.updateTool("grep", { content: [{ type: "content", content: { type: "text", text: "No matches found" } }] });
    agent.exit("grep", 1);
  });
  await session.settled();
  expect(card(await session.rows(), "grep").body).toMatchObject({
    content: [{ text: "No matches found" }],
    command: { badge: "exit 1" },
  });
});

test("a task that ends before its call's result has a card that is already settled", async ({ fakeTurn }) => {
  const session = await fakeTurn((agent) => {
    agent.startTask("build", "Run the build");
    agent.endTask("build", "failed");
    agent.exit("build", 0);
  });
  await session.settled();
  expect(card(await session.rows(), "build").body).toMatchObject({ status: "failed", command: { exitCode: null } });
});

test.describe("an output file", () => {
  /** Each makes a file and gives the path that the agent reports. `expected` is where Claude would put it. */
  const unsafe = {
    "a named pipe": (_sandbox, expected) => (execFileSync("mkfifo", [expected]), expected),
    "a link": (sandbox, expected) => (symlinkSync(sandbox.write("secret.txt", "secret\n"), expected), expected),
    "outside the task folder": (sandbox) => sandbox.write("build.output", "secret\n"),
    "reached through ..": (sandbox, expected) => (
      sandbox.write("build.output", "secret\n"),
      expected.replace("build.output", "../../../../../project/build.output")
    ),
    "another task's": (sandbox, expected) =>
      sandbox.write(expected.replace("build.output", "other.output"), "secret\n"),
    missing: (_sandbox, expected) => expected,
  };

  async function report({ fakeHold, sandbox }, makeFile) {
    const { session, agent } = await fakeHold();
    const folder = `${sandbox.tmp}/claude-${process.getuid!()}/${sandbox.project.replace(/\W/g, "-")}/${agent.id}/tasks`;
    mkdirSync(folder, { recursive: true });
    agent.update("async_task_progress", {
      asyncTaskId: "build",
      outputFilePath: makeFile(sandbox, `${folder}/build.output`),
    });
    agent.endTask("build");
    expect((await session.settled()).session.completionReason).toBe("turn_complete");
    return linesOf(await outputOf(session));
  }

  test("of the expected shape is read to its end", async ({ fakeHold, sandbox }) => {
    const write = (sandbox, expected) => sandbox.write(expected, "compiled\n");
    expect(await report({ fakeHold, sandbox }, write)).toEqual(["compiled"]);
  });

  for (const [kind, makeFile] of Object.entries(unsafe)) {
    test(`that is ${kind} is not read, and nothing hangs`, async ({ fakeHold, sandbox }) => {
      expect(await report({ fakeHold, sandbox }, makeFile)).toEqual([]);
    });
  }
});
