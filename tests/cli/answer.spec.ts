import { spawn } from "node:child_process";
import { commandLine, expect, gate, test, until } from "../harness/index.ts";

const FORM = {
  mode: "form",
  message: "How should it be deployed?",
  requestedSchema: {
    type: "object",
    properties: {
      copies: { type: "integer", title: "Copies" },
      note: { type: "string", title: "Note" },
      target: { type: "string", title: "Target", enum: ["staging", "production"] },
    },
    required: ["copies", "target"],
  },
};

const askForm = async (agent) => {
  const { action, content } = await agent.process.request("elicitation/create", { sessionId: agent.id, ...FORM });
  agent.say(`Got ${action} ${JSON.stringify(content)}`);
};

/** Runs `holdfast run` on a real pseudo-terminal. */
function onTerminal({ program, sandbox }, prompt: string) {
  const command = commandLine("exec", program, "run", "--agent", "fake", prompt);
  const child = spawn("script", ["-qefc", command, "/dev/null"], { cwd: sandbox.project, env: sandbox.env });
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  const shows = (text: string, times = 1) =>
    until(
      () => screen,
      () => screen.split(text).length > times,
    );
  return {
    shows,
    type: (text: string) => child.stdin.write(text),
    status: new Promise((done) => child.on("exit", done)),
  };
}

test("with no terminal, run prints an answer command that works as printed", async ({ holdfast, fake, sandbox }) => {
  fake.on("Clean", async (agent) =>
    agent.say(await agent.ask("Delete it?", { kind: "execute", rawInput: { command: "rm -r out" } })),
  );
  const program = holdfast.spawn(["run", "--agent", "fake", "--permissions", "ask", "Clean"]);
  await program.prints("# Reject");
  expect(program.stderr).toContain("$ rm -r out");

  const [, printed] = /holdfast (answer .*# Reject)/.exec(program.stderr)!;
  expect((await sandbox.spawn("sh", ["-c", `${commandLine(holdfast.program)} ${printed}`]).exited).status).toBe(0);
  expect(await program.exited).toMatchObject({ status: 0, stdout: "reject\n" });
});

test("answer takes the oldest request unless one is named, and each only once", async ({ holdfast, fake }) => {
  fake.on("Ask", async (agent) =>
    agent.say((await Promise.all(["A", "B", "C"].map((title) => agent.ask(title)))).join()),
  );
  const session = await holdfast.start("Ask", { agent: "fake", permissions: "ask" });
  const requests = await session.asks(3);

  const wrong = await holdfast.cli("answer", session.id, "perhaps");
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("allow, always, reject") });
  await holdfast.ok("answer", session.id, "allow_always", "--request", requests[2].id);
  await holdfast.ok("answer", session.id, "deny");
  await holdfast.ok("answer", session.id, "yes");
  await session.says("reject,allow,always");
  expect(await holdfast.cli("answer", session.id, "yes")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no open request"),
  });
});

for (const [permissions, outcome] of [
  ["allow", "allow"],
  ["deny", "reject"],
]) {
  test(`--permissions ${permissions} answers by itself`, async ({ holdfast, fake }) => {
    fake.on("Ask", async (agent) => agent.say(await agent.ask("Delete it?")));
    expect(await holdfast.ok("run", "--agent", "fake", "--permissions", permissions, "Ask")).toBe(`${outcome}\n`);
  });
}

test("with no terminal, a request that follows an answered one is printed too", async ({ holdfast, fake }) => {
  fake.on("Ask", async (agent) => agent.say(`${await agent.ask("First?")} ${await agent.ask("Second?")}`));
  const program = holdfast.spawn(["run", "--agent", "fake", "Ask"]);
  for (const title of ["First?", "Second?"]) {
    await program.prints(`The agent asks: ${title}`);
    await holdfast.ok("answer", (await holdfast.json("list"))[0].id, "1");
  }
  expect(await program.exited).toMatchObject({ status: 0, stdout: "allow allow\n" });
});

test("a form is checked, answered by its fields, or declined", async ({ holdfast, fake }) => {
  fake.on("Deploy", askForm);
  const session = await holdfast.start("Deploy", { agent: "fake", permissions: "ask" });
  await session.asks();
  const answer = (...words: string[]) => holdfast.cli("answer", session.id, ...words);
  expect((await answer("target=staging")).stderr).toContain("“copies” needs a fitting answer");
  expect((await answer("copies=2", "target=moon")).stderr).toContain("2. production");
  expect((await answer("copies=2", "target=staging")).status).toBe(0);
  await session.says('Got accept {"copies":2,"target":"staging"}');

  await session.send("Deploy");
  await session.asks();
  await answer("--decline");
  await session.says("Got decline");
});

test.describe("on a terminal", () => {
  test("a request is asked until the answer fits, and earlier typing is no answer", async ({ holdfast, fake }) => {
    const typed = gate();
    fake.on("Clean", async (agent) => (await typed.pass(), agent.say(`Got ${await agent.ask("Delete it?")}`)));
    const terminal = onTerminal(holdfast, "Clean");
    await typed.reached();
    terminal.type("yes\n");
    await terminal.shows("yes");
    typed.open();

    await terminal.shows("Your answer:");
    terminal.type("\n");
    await terminal.shows("Your answer:", 2);
    terminal.type("3\n");
    await terminal.shows("Got reject");
    expect(await terminal.status).toBe(0);
  });

  test("a form is asked field by field", async ({ holdfast, fake }) => {
    fake.on("Deploy", askForm);
    const terminal = onTerminal(holdfast, "Deploy");
    for (const [index, line] of ["3", "", "2"].entries()) {
      await terminal.shows("Your answer:", index + 1);
      terminal.type(`${line}\n`);
    }
    await terminal.shows('Got accept {"copies":3,"target":"production"}');
    expect(await terminal.status).toBe(0);
  });

  test("a request answered elsewhere gives way to the next, and Ctrl-C withdraws that", async ({ holdfast, fake }) => {
    fake.on("Ask", async (agent) => void (await Promise.all([agent.ask("First?"), agent.ask("Second?")])));
    const terminal = onTerminal(holdfast, "Ask");
    await terminal.shows("First?");
    const session = holdfast.session((await holdfast.json("list"))[0].id);
    await session.answer();
    await terminal.shows("Second?");
    terminal.type("\x03");
    expect(await terminal.status).toBe(130);
    expect(await session.show()).toMatchObject({ session: { completionReason: "interrupted" }, requests: [] });
  });
});

test("on a terminal a number is the one in the list, whatever the options' ids are", async ({ holdfast, fake }) => {
  const options = ["reject_once", "allow_once", "allow_always"].map((kind, id) => ({
    optionId: `${id}`,
    name: kind,
    kind,
  }));
  fake.on("Ask", async (agent) => {
    const params = { sessionId: agent.id, toolCall: { toolCallId: "clean", title: "Delete it?" }, options };
    agent.say(`Got ${(await agent.process.request("session/request_permission", params)).outcome.optionId}`);
  });
  const terminal = onTerminal(holdfast, "Ask");
  await terminal.shows("1. reject_once");
  await terminal.shows("Your answer:");
  terminal.type("1\n");
  await terminal.shows("Got 0");
  expect(await terminal.status).toBe(0);
});

test("nothing in a command that awaits approval is invisible", async ({ holdfast, fake }) => {
  fake.on("Ask", (agent) =>
    agent.ask("Run it?", { kind: "execute", rawInput: { command: "rm \u200f1 2\u200b\u{e0041} \u202eab" } }),
  );
  const session = await holdfast.start("Ask", { agent: "fake", permissions: "ask" });
  await session.asks();
  expect(await holdfast.ok("show", session.id)).toContain("$ rm <U+200F>1 2<U+200B><U+E0041> <U+202E>ab");
});
