import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { expect, message, test } from "../harness/index.ts";

const POSIX = { path: 'export PATH="$HOME/tools:$PATH"', forever: "while :; do :; done" };
const SHELLS = {
  bash: { ...POSIX, login: ".bash_profile", interactive: ".bashrc" },
  zsh: { ...POSIX, login: ".zprofile", interactive: ".zshrc" },
  fish: { path: "set -x PATH $HOME/tools $PATH", forever: "while true; end" },
};

/** Profiles as people split them: one part for every login, and one for interactive shells. */
function writeProfile(sandbox, shell: string, login: string, interactive: string) {
  sandbox.env.SHELL = execFileSync("sh", ["-c", `command -v ${shell}`], { encoding: "utf8" }).trim();
  const write = (name: string, text: string) => sandbox.write(`${sandbox.home}/${name}`, `${text}\n`);
  if (shell === "fish") {
    // With this folder in place, fish starts no background job to fill it.
    write(".local/share/fish/generated_completions/none", "");
    return write(".config/fish/config.fish", `${login}\nif status is-interactive\n${interactive}\nend`);
  }
  write(SHELLS[shell].login, shell === "bash" ? `${login}\ncase $- in *i*) . ~/.bashrc;; esac` : login);
  write(SHELLS[shell].interactive, interactive);
}

/** Starts, as the app does, an agent that only the profile's PATH can find. */
async function startFromDesktop({ holdfast, sandbox, fake }, cwd = sandbox.project) {
  sandbox.write(`${sandbox.home}/tools/my-agent`, `#!/bin/sh\nenv > "$HOME/env"\nexec ${fake.command}\n`, 0o755);
  const api = await holdfast.connect({ loginShell: true });
  const agent = { type: "command", command: "my-agent" };
  return holdfast.session((await api.call("create_session", { cwd, agent, message: message("Hi"), options: {} })).id);
}

for (const [shell, { path, forever }] of Object.entries(SHELLS)) {
  test(`an agent gets the environment of a noisy ${shell} profile`, async ({ holdfast, sandbox, fake }) => {
    const noise = String.raw`echo PATH=/wrong; printf '\033[31mWelcome\0 \377'; echo oops >&2; cd /`;
    writeProfile(sandbox, shell, noise, `${path}\nexport GREETING='a=b\nc'\nexport BEGAN_IN="$PWD"\n${noise}`);
    const cwd = `${sandbox.project}/mon "projet" é $HOME`;
    sandbox.write(`${cwd}/file`, "");
    await (await startFromDesktop({ holdfast, sandbox, fake }, cwd)).says("OK.");
    const env = sandbox.read(`${sandbox.home}/env`);
    expect(env).toContain("GREETING=a=b\nc\n");
    expect(env).toContain(`PWD=${cwd}\n`);
    expect(env).not.toContain("HOLDFAST_FOLDER");
  });

  test(`an agent gets the umask of a ${shell} profile`, async ({ holdfast, sandbox, fake }) => {
    writeProfile(sandbox, shell, `${path}\numask 027`, "");
    await (await startFromDesktop({ holdfast, sandbox, fake })).says("OK.");
    expect(statSync(`${sandbox.home}/env`).mode & 0o777).toBe(0o640);
  });

  test(`the PATH is found past a command that hangs a ${shell} profile`, async ({ holdfast, sandbox, fake }) => {
    writeProfile(sandbox, shell, "", `sleep 1000\n${path}`);
    const session = await startFromDesktop({ holdfast, sandbox, fake });
    // The session is stored and shown while the profile still hangs.
    expect((await session.show()).messages[0].text).toBe("Hi");
    expect(fake.received).toEqual([]);
    const doctor = holdfast.cli("doctor");
    await session.says("OK.");
    expect((await doctor).stdout).toContain("hung on `sleep`");
  });

  test(`a ${shell} profile that never ends still gives its login part`, async ({ holdfast, sandbox, fake }) => {
    writeProfile(sandbox, shell, path, forever);
    await (await startFromDesktop({ holdfast, sandbox, fake })).says("OK.");
  });
}

test("the command line gives an agent its own environment, without a profile", async ({ holdfast, sandbox, fake }) => {
  writeProfile(sandbox, "bash", "export FROM=profile", "");
  sandbox.env.FROM = "caller";
  const agent = sandbox.write("agent", `#!/bin/sh\necho $FROM > from\nexec ${fake.command}\n`, 0o755);
  await holdfast.ok("run", "--agent-command", agent, "Hi");
  expect(sandbox.read("from")).toBe("caller\n");
});

test("a resume without the provider's variables asks before it sends the history", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  const session = await holdfast.start("First", { agent: "fake" });
  await session.settled();
  await holdfast.stopHost();

  sandbox.env.ANTHROPIC_BASE_URL = undefined;
  const { status, stderr } = await holdfast.cli("send", session.id, "Second");
  expect(stderr).toContain("This session ran with ANTHROPIC_BASE_URL, which is not set now");
  expect(status).toBe(1);
  expect(fake.calls("session/prompt")).toHaveLength(1);

  await session.call("resume_session", { confirmed: true });
  await expect.poll(() => fake.calls("session/prompt")[1]?.prompt[0].text).toBe("Second");
});

test.describe("OpenCode with no model chosen", () => {
  // The fake agent stands in, as the real one would reach for its hosted model.
  test.beforeEach(({ sandbox, fake }) => {
    sandbox.env.OPENCODE_CONFIG_CONTENT = undefined;
    sandbox.settings({ agents: { opencode: { command: fake.command } } });
  });

  test("names its hosted provider before the first prompt, and remembers a yes", async ({ holdfast, fake }) => {
    const session = await holdfast.start("Private", { agent: "opencode" });
    await session.settled();
    expect((await session.state()).controls.nudge.problem).toMatchObject({
      code: "needs_confirmation",
      message: expect.stringContaining("OpenCode Zen"),
    });
    expect(fake.received).toEqual([]);

    await session.call("resume_session", { confirmed: true });
    await session.says("OK.");
    expect(await holdfast.ok("run", "--agent", "opencode", "Again")).toContain("OK.");
  });

  test("asks nothing once its configuration has one", async ({ holdfast, sandbox }) => {
    sandbox.write(`${sandbox.home}/.config/opencode/opencode.jsonc`, '{\n// mine\n"model": "local/small",\n}');
    expect(await holdfast.ok("run", "--agent", "opencode", "Hi")).toContain("OK.");
  });
});

test("the doctor tells what is found, missing, broken and signed out", async ({ holdfast, sandbox }) => {
  sandbox.env.ANTHROPIC_API_KEY = undefined;
  const broken = sandbox.write("broken", "#!/bin/sh\necho 'No licence.' >&2\nexit 3\n", 0o755);
  sandbox.settings({ agents: { gemini: undefined, opencode: undefined, broken: { command: broken } } });
  const { status, stdout } = await holdfast.cli("doctor");
  expect(stdout).toMatch(/ok +Login shell +\/bin\/bash/);
  expect(stdout).toMatch(/Claude +Signed out\. Run `holdfast agents login claude`/);
  expect(stdout).toMatch(/ok +Codex +Signed in/);
  expect(stdout).toMatch(/Gemini +Not installed\. Run `holdfast agents install gemini`/);
  expect(stdout).toMatch(/problem +broken .*No licence\./);
  expect(status).toBe(1);
});
