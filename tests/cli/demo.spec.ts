import { readdirSync } from "node:fs";
import { expect, test } from "../harness/index.ts";

const demo = { agent: "demo", permissions: "ask" } as const;

test("the demo holds for a real command, continues by itself, asks, and changes no file", async ({
  holdfast,
  sandbox,
}) => {
  sandbox.write("notes.md", "");
  // The build's seconds pass only once its hold has been seen.
  sandbox.write("../bin/sleep", "#!/bin/sh\nuntil [ -e ../seen ]; do /bin/sleep 0.1; done\n", 0o755);
  sandbox.env.PATH = `${sandbox.root}/bin:${sandbox.env.PATH}`;
  const program = holdfast.spawn(["run", "--agent", "demo", "Build for 3 seconds"]);
  await program.prints("Waiting on background task (1)");
  sandbox.write("../seen", "");
  const session = holdfast.session((await holdfast.json("list"))[0].id);
  await session.answer();
  const { status, stdout } = await program.exited;
  expect(status).toBe(0);
  expect(stdout).toMatch(/This is a \*\*demo\*\*.*that woke me.*I listed the folder/s);

  const { tasks, messages } = await session.show();
  expect(tasks).toMatchObject([{ name: "Run the demo build", state: "completed", exitCode: 0 }]);
  expect(await holdfast.ok("output", session.id, tasks[0].id)).toMatch(/^Building part 1 of 3\n.*Done\n$/s);
  expect(messages.map(({ body }) => body.type)).toEqual(expect.arrayContaining(["thought", "plan", "tool", "request"]));
  expect(messages.at(-1).acpOrigin).toBe("background-continuation:task-notification:Run the demo build");
  expect(readdirSync(sandbox.project)).toEqual(["notes.md"]);
});

test("the user's own command runs only when allowed, and its exit code is true", async ({ holdfast, sandbox }) => {
  const session = await holdfast.start("$ touch ran; exit 3", demo);
  await session.answer("reject_once");
  await session.settled();
  expect(sandbox.has("ran")).toBe(false);

  await session.send("$ touch ran; exit 3");
  await session.answer();
  expect(await session.task("your command", "failed")).toMatchObject({ exitCode: 3 });
  expect(sandbox.has("ran")).toBe(true);
  await session.says("failed with exit code 3");
});

test("Stop ends the demo's process, and no continuation follows", async ({ holdfast, sandbox }) => {
  const server = sandbox.job("server");
  const session = await holdfast.start(`$ ${server.command}`, { agent: "demo" });
  const { tasks } = await session.holding();
  await server.started();
  await holdfast.ok("stop", session.id, "--task", tasks[0].id);
  await server.ended();
  const { messages } = await session.settled();
  expect(messages.filter(({ role, acpOrigin }) => role === "assistant" && acpOrigin)).toEqual([]);
});

test("the demo honours a cancel, ends its work when closed, and is resumed", async ({ holdfast, sandbox }) => {
  const server = sandbox.job("server");
  const session = await holdfast.start(`$ ${server.command}`, demo);
  await session.asks();
  await holdfast.ok("stop", session.id);
  expect((await session.settled()).session.completionReason).toBe("interrupted");

  await session.send(`$ ${server.command}`);
  await session.answer();
  await server.started();
  await holdfast.stopHost();
  expect(server.running).toBe(false);

  await holdfast.ok("send", "--detach", session.id, "Again");
  await session.holding();
  expect(session.sent("session/resume")).toHaveLength(1);
});
