// Records a sample of today's format: `FORMAT=5 npx playwright test --config tests/formats`.
// The sample of a released format is never recorded again.
import { Repository } from "../changes/repository.ts";
import { png } from "../conversation/files.ts";
import { expect, gate } from "../harness/index.ts";
import { copied, startOn, test } from "../machines/index.ts";
import { pack, readBack } from "./sample.ts";

test("a sample with something of every kind", async ({ holdfast, sandbox, fake, machines }) => {
  const format = process.env.FORMAT;
  if (!format) throw new Error("Set FORMAT to the number of the last migration.");
  sandbox.settings({ hold: { grace: "100ms", debounce: "100ms" } });
  sandbox.write(".holdfast.toml", '[hooks]\nworktree_setup = "true"\n');
  sandbox.write("shot.png", png());
  const git = new Repository(sandbox);
  await holdfast.ok("trust", "--yes");

  fake.on("Fix the cart", async (agent) => {
    agent.think("The total is off by one.");
    agent.update("plan", { entries: [{ content: "Mend the total", status: "completed", priority: "high" }] });
    const diff = { type: "diff", path: `${agent.cwd}/cart.js`, oldText: "1\n", newText: "2\n" };
    agent.tool("edit", { title: "Edit cart.js", kind: "edit", content: [diff] });
    git.edit(agent, "cart.js", "const total = 2;\n");
    git.run(agent, String.raw`printf '\033[32mok\033[0m %s\n' $(seq 40)`);
    await agent.ask("Start the build");
    agent.startHelper("scout", "Scout").say("Nothing else uses it.");
    agent.endHelper("scout");
    agent.update("from_a_later_protocol");
    agent.update("notice", { severity: "warning", title: "The limit is near." });
    agent.update("usage_update", { used: 1200, size: 200_000 });
    agent.startTask("build", "Run the build");
    agent.say("The café's total is **fixed**. 数据", "reply");
  });
  const args = ["--worktree", "--attach", "shot.png"];
  const worked = await holdfast.start("Fix the cart", { agent: "fake", permissions: "ask", args });
  await worked.answer();
  await worked.holding();
  const agent = await fake.session();
  agent.endTask("build");
  agent.say("The build passed.", "continuation");
  await worked.says("The build passed.");
  await worked.settled();
  await holdfast.ok("pin", worked.id);
  await worked.call("save_draft", { draft: { text: "And the tax?", attachments: [] } });

  fake.on("Take your time", (agent) => (agent.say("Thinking it over."), gate().pass()));
  const stopped = await holdfast.start("Take your time", { agent: "fake" });
  await stopped.says("Thinking it over.");
  await stopped.send("Then tidy up");
  await stopped.stop();
  await stopped.settled();

  const server = await machines.add("far");
  fake.on("Look far", (agent) => agent.say("Seen from afar."));
  const far = await startOn(holdfast, server, "Look far");
  await far.settled();
  await copied(holdfast, "afar");
  server.cut();
  await machines.link("far", "down");
  await far.send("Kept for later");

  await holdfast.stopHost();
  const readable = await readBack(holdfast, [worked.id, stopped.id]);

  const later = gate();
  fake.on("Cut short", async (agent) => {
    agent.startTask("watch", "Watch the files");
    agent.say("Half a ", "half");
    await later.pass();
    agent.say("sentence", "half");
    await gate().pass();
  });
  const crashed = await holdfast.start("Cut short", { agent: "fake" });
  await crashed.says("Half a");
  later.open();
  await crashed.says("sentence");
  await holdfast.killHost();

  await pack(format, sandbox, { readable, far: far.id, crashed: crashed.id });
  expect(await holdfast.json("list")).toHaveLength(4);
});
