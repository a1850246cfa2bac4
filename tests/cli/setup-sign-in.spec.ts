import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { agents, commandLine, expect, shell, test } from "../harness/index.ts";
import { startKeychain, withoutKeychain } from "../setup/keychain.ts";
import { requireSignIn } from "../setup/sign-in.ts";

const KEY = "sk-scripted-0123456789";

/** An agent's files come and go meanwhile, so grep's status says nothing. A planted file shows that it has looked. */
function filesWith(text: string, folder: string) {
  const planted = `${folder}/planted`;
  writeFileSync(planted, text);
  const found = spawnSync("grep", ["-rlFs", "--", text, folder], { encoding: "utf8" }).stdout.trim().split("\n");
  expect(found).toContain(planted);
  return found.filter((file) => file !== planted);
}

/** Runs a prompt that fails as signed out, and gives the command that the message recommends. */
async function signedOut(holdfast, agent: string) {
  const { status, stderr } = await holdfast.cli("run", "--agent", agent, "--permissions", "allow", "Say hello");
  expect(stderr).toContain(`holdfast agents login ${agent} --resume`);
  expect(status).toBe(1);
  const login = /`holdfast (agents login .*?)`/.exec(stderr)![1].split(" ");
  return { login, session: holdfast.session(login.at(-1)) };
}

for (const [agent, method] of [
  [agents.claude, "api-key"],
  [agents.gemini, "gemini-api-key"],
  [agents.codex, "api-key"],
] as const) {
  test(`a key for ${agent.title} goes to the keychain, and then the kept prompt is sent`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    const keyOf = await startKeychain(sandbox);
    Object.assign(sandbox.env, { ANTHROPIC_API_KEY: undefined, GEMINI_API_KEY: undefined });
    const codex = `${sandbox.home}/.codex/config.toml`;
    sandbox.write(codex, sandbox.read(codex).replace(/"?env_key"? = "\w+"/, "requires_openai_auth = true"));
    model.on("Say hello", shell("true"), "Hello, you are in.");
    const { login, session } = await signedOut(holdfast, agent.id);

    const { status, stderr } = await holdfast.spawn([...login, "--method", method], { input: `${KEY}\n` }).exited;
    expect(status, stderr).toBe(0);
    const { messages } = await session.says("Hello, you are in.");
    expect(messages.filter(({ role }) => role === "user")).toHaveLength(1);
    expect(await keyOf(agent.id)).toBe(KEY);
    expect(filesWith(KEY, sandbox.root)).toEqual([]);
    expect(await (await holdfast.api()).call("check_agent", { id: agent.id })).toMatchObject({ signedIn: true });

    await holdfast.stopHost();
    expect(await holdfast.ok("run", "--agent", agent.id, "--permissions", "allow", "Say hello")).toContain(
      "Hello, you are in.",
    );
    await holdfast.stopHost();
    expect(filesWith(KEY, sandbox.root)).toEqual([]);
    await holdfast.ok("agents", "forget-key", agent.id);
    expect(await keyOf(agent.id)).toBe("");
    await signedOut(holdfast, agent.id);
  });
}

test("a key leaves Codex's own sign-in as it was, and is refused where Codex would write it down", async ({
  holdfast,
  sandbox,
}) => {
  const keyOf = await startKeychain(sandbox);
  const own = JSON.stringify({ OPENAI_API_KEY: "sk-the-users-own" });
  const file = sandbox.write(`${sandbox.home}/.codex/auth.json`, own);
  const login = () => holdfast.spawn(["agents", "login", "codex", "--method", "api-key"], { input: KEY }).exited;
  expect((await login()).status).toBe(0);
  await holdfast.ok("agents", "forget-key", "codex");
  expect(sandbox.read(file)).toBe(own);

  const command = sandbox.write(`${sandbox.home}/my-codex`, `#!/bin/sh\nexec ${agents.codex.command}\n`, 0o755);
  sandbox.settings({ agents: { codex: { command } } });
  expect((await login()).stderr).toContain("Codex would save the key in plain text");
  expect([await keyOf("codex"), sandbox.read(file)]).toEqual(["", own]);
});

test("with no keychain a key is refused, and is written nowhere", async ({ holdfast, sandbox }) => {
  withoutKeychain(sandbox);
  sandbox.env.ANTHROPIC_API_KEY = undefined;
  const login = holdfast.spawn(["agents", "login", "claude", "--method", "api-key"], { input: KEY });
  const { status, stderr } = await login.exited;
  expect(stderr).toContain("Set ANTHROPIC_API_KEY in your shell's profile instead.");
  expect(status).toBe(1);
  await holdfast.stopHost();
  expect(filesWith(KEY, sandbox.root)).toEqual([]);
});

test("a key that the environment would override is refused", async ({ holdfast, sandbox }) => {
  withoutKeychain(sandbox);
  const login = holdfast.spawn(["agents", "login", "claude", "--method", "api-key"], { input: KEY });
  expect((await login.exited).stderr).toContain("ANTHROPIC_API_KEY is set in your environment");
});

test("a terminal sign-in runs on the user's own terminal", async ({ holdfast, sandbox, fake }) => {
  requireSignIn(fake, sandbox);
  const { login, session } = await signedOut(holdfast, "fake");
  const onTerminal = (input: string) =>
    sandbox.spawn("script", ["-qec", commandLine(holdfast.program, ...login), "/dev/null"], { input }).exited;

  const wrong = await onTerminal("1\n1234\n");
  expect(wrong.stdout).toContain("That code is wrong.");
  expect(wrong.status).toBe(1);
  const right = await onTerminal("1\n4711\n");
  expect(right.stdout).toContain("https://example.com/device?for=holdfast");
  expect(right.status).toBe(0);
  await session.says("OK.");
});

test("a sign-in that the agent does itself is asked for by its method", async ({ holdfast, sandbox, fake }) => {
  requireSignIn(fake, sandbox);
  const { login, session } = await signedOut(holdfast, "fake");
  expect((await holdfast.cli(...login)).stderr).toContain("--method: code, browser");
  await holdfast.ok(...login, "--method", "browser");
  expect(fake.calls("authenticate")).toMatchObject([{ methodId: "browser" }]);
  await session.says("OK.");
});

test("a session made in Claude's own program is listed, imported once and carried on", async ({
  holdfast,
  sandbox,
  model,
}) => {
  model.on("The password is plum", "Noted.");
  const own = await sandbox.spawn("sh", ["-c", `${agents.claude.command} --cli -p "The password is plum"`]).exited;
  expect(own.stdout).toContain("Noted.");

  const [listed] = await holdfast.json("agents", "sessions", "claude");
  expect(listed).toMatchObject({ cwd: sandbox.project, imported: null });
  const id = (await holdfast.ok("agents", "import", "claude", listed.id.slice(0, 8))).trim();
  const { messages } = await holdfast.session(id).says("Noted.");
  expect(messages.filter(({ role }) => role === "user")).toMatchObject([{ text: "The password is plum" }]);
  await holdfast.session(id).settled();

  await holdfast.ok("send", id, "What was it?");
  expect(model.heard()).toMatch(/The password is plum[^]*What was it\?/);
  expect((await holdfast.ok("agents", "import", "claude", listed.id)).trim()).toBe(id);
  expect(await holdfast.json("agents", "sessions", "claude")).toMatchObject([{ imported: id }]);
});
