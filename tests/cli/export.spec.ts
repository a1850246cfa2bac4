import { marked } from "marked";
import { expect, test } from "../harness/index.ts";

test("the Markdown has the whole session, and what the agent wrote stays text", async ({ holdfast, fake }) => {
  fake.on("Tidy", (agent) => {
    agent.say("**Bold** <script>alert(1)</script> ![x](http://127.0.0.1/x.png) [y](javascript:alert(1)) `<b>`", "a");
    agent.say("<div>\n![z](http://127.0.0.1/z.png)\n</div>", "b");
    agent.say("```rust\nfn never_closed() {", "c");
    agent.command("test", "cargo test");
    agent.output("test", "```\n<i>3 passed</i>\n");
    agent.exit("test", 0);
    agent.startHelper("scout", "Scout <u>").say("Scouted.");
    agent.endHelper("scout");
    agent.say("All done.", "d");
  });
  const session = await holdfast.start("Tidy <em>up</em>", { agent: "fake" });
  await session.settled();

  const html = await marked(await holdfast.ok("export", session.id));
  expect(html).not.toMatch(/<(script|img|div|em|i|b|u|a href="javascript)\b/);
  expect(html).toMatch(
    /<h2>You<.*<h2>Fake<.*<strong>Bold<\/strong> &lt;script&gt;.*never_closed.*cargo test.*3 passed/s,
  );
  expect(html).toMatch(/<p>All done\.<\/p>.*<h1>Helper: Scout &lt;u&gt;<.*Scouted/s);
});

test("an export has all of a session that takes many parts, and all of each command's output", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  const steps = Array.from({ length: 2100 }, (_, index) => `Step ${index}.`);
  const lines = Array.from({ length: 300 }, (_, index) => `line ${index}\n`).join("");
  fake.on("Work", (agent) => {
    steps.forEach((step) => agent.say(step, step));
    agent.command("test", "cargo test");
    agent.output("test", lines);
    agent.exit("test", 0);
  });
  const session = await holdfast.start("Work", { agent: "fake" });
  await session.settled();

  const markdown = await holdfast.ok("export", session.id);
  expect(markdown).toContain(`## Fake\n\n${steps.join("\n\n")}\n\n`);
  expect(markdown).toContain(`$ cargo test\n${lines}`);
  await holdfast.ok("export", session.id, "-o", "all.json");
  const { messages } = JSON.parse(sandbox.read("all.json"));
  expect(messages.map(({ text }) => text)).toEqual(["Work", ...steps, "cargo test"]);
});

test("an exported file cannot steer the terminal that it is printed in", async ({ holdfast, sandbox, fake }) => {
  const said = "Clear \x1b[2J, \x9b2J and \u202eesrever";
  fake.on("Hello", (agent) => agent.say(said));
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();

  await holdfast.ok("export", session.id, "-o", "out.md");
  expect(sandbox.read("out.md")).toContain("Clear ␛[2J, �2J and �esrever");
  await holdfast.ok("export", session.id, "-o", "out.json");
  expect(sandbox.read("out.json")).toContain(String.raw`Clear \u001b[2J, \u009b2J and \u202eesrever`);
  expect(JSON.parse(sandbox.read("out.json")).messages[1].text).toBe(said);
});

test("the JSON is that of show, on stdout and in a file", async ({ holdfast, sandbox }) => {
  const session = await holdfast.start("Hello", { agent: "demo" });
  await session.stop("everything");
  await session.settled();
  await holdfast.stopHost();
  const shown = await session.show();
  expect(await holdfast.json("export", session.id)).toEqual(shown);
  await holdfast.ok("export", session.id, "-o", "out.json");
  expect(JSON.parse(sandbox.read("out.json"))).toEqual(shown);
  expect((await holdfast.cli("export", session.id, "-o", "no/out.md")).stderr).toContain(
    "no/out.md could not be written",
  );
});

test("a session is pinned and archived, and an agent that cannot fork says so", async ({ holdfast, fake }) => {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  await holdfast.ok("pin", session.id);
  await holdfast.ok("archive", session.id);
  expect(await holdfast.json("list")).toEqual([]);
  await holdfast.ok("archive", "--off", session.id);
  expect(await holdfast.json("list")).toMatchObject([{ pinned: true, archived: false }]);
  expect((await holdfast.cli("fork", session.id)).stderr).toContain("Fake cannot fork");
  expect(fake.calls("session/fork")).toEqual([]);
});
