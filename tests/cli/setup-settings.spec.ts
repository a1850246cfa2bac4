import { lstatSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "../harness/index.ts";

const MISTAKES = [
  [
    "an unknown key",
    'theme = "dark"\n\n[hold]\ncapp = "1h"\n',
    "line 4: unknown setting `capp`, expected one of `cap`",
  ],
  ["a time with no unit", "[hold]\ncap = 90\n", 'line 2: expected a length of time in quotes, such as "90s"'],
  ["a cap of nothing", '[hold]\ncap = "0s"\n', "line 2: the time must be more than zero"],
  ["an unknown word", '\ntheme = "blue"\n', "line 2: unknown value `blue`, expected one of `system`, `light`, `dark`"],
  ["an open quote", '[agents.a]\ncommand = "run \'this"\n', "line 2: the command has a quote that is never closed"],
  ["broken TOML", '# mine\r\neditor = "code\r\n', "line 2: "],
  ["an id that is a path", '[agents."../up"]\ncommand = "x"\n', 'line 1: "../up" cannot be an agent\'s id'],
  ["a token in the wrong place", '[mcp_servers.a]\nheaders = "Bearer 123"\n', "line 2: found text, expected a table."],
  ["a server with no command", "\n[mcp_servers.docs]\n", "line 2: an MCP server needs either `command` or `url`"],
];

for (const [mistake, text, cause] of MISTAKES) {
  test(`a settings file with ${mistake} gives file, line and cause, and is left alone`, async ({
    holdfast,
    sandbox,
  }) => {
    const file = sandbox.write(`${sandbox.data}/settings.toml`, text);
    for (const args of [["agents"], ["agents", "add", "mine", "my-agent"], ["run", "--agent", "demo", "Hello"]]) {
      const { status, stderr } = await holdfast.cli(...args);
      expect(stderr).toContain(`${file}, ${cause}`);
      expect(status).toBe(1);
    }
    expect(sandbox.read(file)).toBe(text);
  });
}

test("a file saved on Windows works, and keeps its form and comments through edits", async ({ holdfast, sandbox }) => {
  const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const file = sandbox.write(
    `${sandbox.data}/settings.toml`,
    windows('# Mine\ntheme = "dark" # at night\n\n[hold]\n# Builds are slow\ncap = "3h"\n# Why not\ngrace = "1s"\n'),
  );
  const api = await holdfast.api();
  expect((await api.call("get_settings")).values).toMatchObject({ theme: "dark", holdTimes: { cap: "3h" } });

  const edits = [
    { key: ["theme"], value: "light" },
    { key: ["hold", "cap"], value: "90m" },
    { key: ["hold", "grace"], value: null },
  ];
  const { values } = await api.call("update_settings", { edits });
  expect(values.holdTimes).toMatchObject({ cap: "90m", grace: "2s" });
  expect(sandbox.read(file)).toBe(
    windows('# Mine\ntheme = "light" # at night\n\n[hold]\n# Builds are slow\ncap = "90m"\n# Why not\n'),
  );
});

test("a command of several lines in a file saved on Windows has no carriage returns", async ({ holdfast, sandbox }) => {
  sandbox.write(`${sandbox.data}/settings.toml`, '[hooks]\r\non_complete = """\r\nmake\r\nmake check\r\n"""\r\n');
  const { values } = await (await holdfast.api()).call("get_settings");
  expect(values.hooks.on_complete).toBe("make\nmake check\n");
});

test("an edit that would be a mistake saves nothing", async ({ holdfast, sandbox }) => {
  const before = sandbox.read(`${sandbox.data}/settings.toml`);
  const edits = [
    { key: ["theme"], value: "dark" },
    { key: ["hold", "cap"], value: "soon" },
  ];
  await expect((await holdfast.api()).call("update_settings", { edits })).rejects.toThrow("a length of time");
  expect(sandbox.read(`${sandbox.data}/settings.toml`)).toBe(before);
});

test("a default agent that does not exist is reported, and no other takes its place", async ({ holdfast, sandbox }) => {
  sandbox.settings({ agents: undefined, default_agent: "Claude" });
  expect((await holdfast.cli("run", "Hi")).stderr).toContain(
    'settings.toml, `default_agent`: There is no agent "Claude"',
  );
  expect((await holdfast.cli("agents")).stderr).toContain("`default_agent` names no known agent");
  expect((await holdfast.cli("doctor")).stdout).toMatch(/problem +Settings/);
});

test("a settings file that is a link stays one", async ({ holdfast, sandbox }) => {
  const real = sandbox.write(`${sandbox.home}/dotfiles/holdfast.toml`, "");
  rmSync(`${sandbox.data}/settings.toml`);
  symlinkSync(real, `${sandbox.data}/settings.toml`);
  await holdfast.ok("agents", "default", "demo");
  expect(lstatSync(`${sandbox.data}/settings.toml`).isSymbolicLink()).toBe(true);
  expect(sandbox.read(real)).toBe('default_agent = "demo"\n');
});

test("an agent added by a command with ~, spaces and accents runs, and can be removed", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  sandbox.write(`${sandbox.home}/mes outils/l'agént`, `#!/bin/sh\necho "$1" > given\nexec ${fake.command}\n`, 0o755);
  await holdfast.ok("agents", "add", "mine", "--name", "Mine", `"~/mes outils/l'agént" 'two words'`);
  await holdfast.ok("agents", "default", "mine");
  expect(await holdfast.ok("run", "Hello")).toContain("OK.");
  expect(sandbox.read("given")).toBe("two words\n");

  await holdfast.ok("agents", "remove", "mine");
  expect(sandbox.read(`${sandbox.data}/settings.toml`)).not.toMatch(/mine/i);
});

test("MCP servers from the settings reach the agent", async ({ holdfast, sandbox, fake }) => {
  const server = sandbox.write(`${sandbox.home}/bin/docs`, "", 0o755);
  fake.capabilities = { mcpCapabilities: { http: true } };
  sandbox.settings({
    mcp_servers: {
      docs: { command: "~/bin/docs --stdio", args: ["a b"], env: { DOCS_TOKEN: "t" } },
      tickets: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer b" } },
    },
  });
  await holdfast.ok("run", "--agent", "fake", "Hello");
  expect(fake.calls("session/new")[0].mcpServers).toMatchObject([
    { name: "docs", command: server, args: ["--stdio", "a b"], env: [{ name: "DOCS_TOKEN", value: "t" }] },
    { name: "tickets", type: "http", headers: [{ name: "Authorization", value: "Bearer b" }] },
  ]);
});

test.describe("opening a file", () => {
  const RECORDER = `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/new" && mv "$HOME/new" "$HOME/opened"\n`;

  test("passes its path to the editor as one argument, and never runs it", async ({ holdfast, sandbox }) => {
    const editor = sandbox.write(`${sandbox.home}/edit`, RECORDER, 0o755);
    const path = sandbox.write("$(touch ran) {line}; é.sh", `#!/bin/sh\ntouch '${sandbox.home}/ran'\n`, 0o755);
    sandbox.settings({ editor: `${editor} --at {line} {path}` });
    await (await holdfast.api()).call("open_in_editor", { path, line: 12 });
    await expect.poll(() => sandbox.has(`${sandbox.home}/opened`)).toBe(true);
    expect(sandbox.read(`${sandbox.home}/opened`)).toBe(`--at\n12\n${path}\n`);
    expect(sandbox.has(`${sandbox.home}/ran`)).toBe(false);
  });

  test("finds a known editor and tells it the line", async ({ holdfast, sandbox }) => {
    sandbox.write(`${sandbox.home}/bin/code`, RECORDER, 0o755);
    sandbox.env.PATH = `${sandbox.home}/bin:${sandbox.env.PATH}`;
    const path = sandbox.write("main.rs", "");
    await (await holdfast.api()).call("open_in_editor", { path, line: 3 });
    await expect.poll(() => sandbox.has(`${sandbox.home}/opened`)).toBe(true);
    expect(sandbox.read(`${sandbox.home}/opened`)).toBe(`--goto\n${path}:3\n`);
  });

  test("names what is missing", async ({ holdfast, sandbox }) => {
    const path = sandbox.write("run.sh", "#!/bin/sh\n", 0o755);
    const open = async (path: string) => (await holdfast.api()).call("open_in_editor", { path });
    sandbox.settings({ editor: "{path}" });
    await expect(open(path)).rejects.toThrow("The editor {path} was not found");
    await expect(open(`${path}.gone`)).rejects.toThrow("There is no file");
  });
});
