import { agents, expect, shell, test, textsOf } from "./stories.ts";

test("OpenCode as it comes runs no command under --permissions deny", async ({ holdfast, sandbox, model }) => {
  const config = JSON.parse(sandbox.env.OPENCODE_CONFIG_CONTENT!);
  sandbox.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ ...config, permission: undefined });
  model.on("Make the file", shell("touch made"), "Done.");
  const session = await holdfast.start("Make the file", { agent: agents.opencode, permissions: "deny" });
  await session.settled();
  expect(sandbox.has("made")).toBe(false);
});

test("a prompt is not sent when the agent refuses the mode that was asked for", async ({ holdfast, fake }) => {
  const choices = ["auto", "plan"].map((value) => ({ value, name: value }));
  const mode = { id: "mode", name: "Mode", category: "mode", type: "select", currentValue: "auto", options: choices };
  fake.handle("session/new", ({ cwd }, process) => ({
    sessionId: fake.open(process, "one", cwd).id,
    configOptions: [mode],
  }));
  const session = await holdfast.start("Only plan it", { agent: "fake", args: ["--option", "mode=plam"] });
  const shown = await session.settled();
  expect(fake.calls("session/prompt"), JSON.stringify(textsOf(shown, "notice"))).toEqual([]);
});
