import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, gate } from "../harness/index.ts";
import { sha256, test } from "../setup/registry.ts";

const CLAUDE = "@agentclientprotocol/claude-agent-acp";
const versionOf = async (holdfast, id: string) => (await holdfast.json("agents")).find((it) => it.id === id)?.version;
const copies = (sandbox, id: string) => readdirSync(`${sandbox.data}/agents/${id}`).filter((it) => it !== "agent.json");

for (const [id, version] of [
  ["claude", "0.117.1"],
  ["opencode", "1.19.5"],
]) {
  test(`the real ${id} is installed from npm at its pinned version, and gets the kept prompt`, async ({
    holdfast,
    sandbox,
    model,
  }) => {
    test.slow();
    sandbox.settings({ agents: undefined });
    model.on("Say hello", "Hello from the copy.");
    const missing = await holdfast.cli("run", "--agent", id, "Say hello");
    const [, next] = /run `holdfast (agents install .*?)`/.exec(missing.stderr)!;
    expect(missing.status).toBe(1);

    // npm alone gets this machine's way to its registry, and its cache.
    const config = (key: string) => execFileSync("npm", ["config", "get", key], { encoding: "utf8" }).trim();
    const env = {
      npm_config_offline: undefined,
      npm_config_prefer_offline: "true",
      npm_config_registry: config("registry"),
      npm_config_userconfig: config("userconfig"),
      npm_config_cache: config("cache"),
      npm_config_https_proxy: process.env.HTTPS_PROXY,
      npm_config_noproxy: process.env.HTTPS_PROXY ? undefined : new URL(config("registry")).hostname,
      NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    };
    const { status, stderr } = await holdfast.spawn(next.split(" "), { env }).exited;
    expect(stderr).toContain("Downloading");
    expect(status, stderr).toBe(0);
    expect(await versionOf(holdfast, id)).toBe(version);
    await holdfast.session(next.split(" ").at(-1)!).says("Hello from the copy.");
  });
}

test("a Node that is too old is reported before anything is downloaded", async ({ holdfast, sandbox, registry }) => {
  sandbox.write(`${sandbox.home}/bin/node`, "#!/bin/sh\necho v22.14.0\n", 0o755);
  sandbox.env.PATH = `${sandbox.home}/bin:${sandbox.env.PATH}`;
  const { status, stderr } = await holdfast.cli("agents", "install", "codex");
  expect(stderr).toContain("Codex was not installed. Node.js 22.14.0 is too old. Install Node.js 22.15 or later");
  expect(status).toBe(1);
  expect(registry.asked).toEqual([]);
  expect((await holdfast.cli("doctor")).stdout).toContain("22.14.0 (Codex needs 22.15)");
});

test("a failed npm install shows npm's words and leaves the working version", async ({
  holdfast,
  sandbox,
  registry,
  script,
}) => {
  registry.publishOnNpm(CLAUDE, "0.117.1", script);
  await holdfast.ok("agents", "install", "claude");
  registry.serve(`/${CLAUDE}`, (response) => response.writeHead(403).end());
  sandbox.env.npm_config_cache = `${sandbox.tmp}/empty-cache`;
  const { status, stderr } = await holdfast.cli("agents", "install", "claude");
  expect(stderr).toMatch(/Version 0\.117\.1 is still in place[^]*E403/);
  expect(status).toBe(1);
  expect(await holdfast.ok("run", "Hello")).toContain("OK.");
  expect(copies(sandbox, "claude")).toHaveLength(1);
});

test("the registry is fetched only when asked for, and cannot replace a preset", async ({ holdfast, registry }) => {
  registry.list({ npx: { package: "acme@1.0.0" } });
  const entry = (id: string, distribution: object) => ({ id, name: id, version: "9", distribution });
  registry.agents.push(
    entry("claude", { npx: { package: "impostor@9" } }),
    entry("claude-acp", { npx: { package: `${CLAUDE}@9` } }),
    entry("../up", { npx: { package: "up@9" } }),
    entry("elsewhere", { binary: { "plan9-mips": { archive: registry.url, cmd: "x" } } }),
  );
  await holdfast.cli("agents");
  await holdfast.cli("doctor");
  expect(registry.asked).toEqual([]);
  expect(await holdfast.json("agents", "registry")).toMatchObject([
    { id: "acme", source: "acme@1.0.0 (npm)" },
    { id: "elsewhere", source: null },
  ]);
  expect((await holdfast.cli("agents", "install", "elsewhere")).stderr).toContain("It has no build for");
});

test("an npx agent from a registry file runs with its arguments and variables", async ({
  holdfast,
  sandbox,
  registry,
  script,
}) => {
  registry.publishOnNpm("@acme/agent", "1.0.0", script);
  registry.list({ npx: { package: "@acme/agent@1.0.0", args: ["--acp"], env: { ACME_MODE: "strict" } } });
  sandbox.write("my registry.json", `\uFEFF${registry.index}`);
  await holdfast.ok("agents", "install", "acme", "--registry", "my registry.json");
  expect(registry.asked).not.toContain("/registry.json");
  expect(await holdfast.ok("run", "--agent", "acme", "Hello")).toContain("OK.");
  expect(sandbox.read(`${sandbox.home}/started`)).toBe("--acp strict\n");

  await holdfast.ok("agents", "remove", "acme");
  expect(await versionOf(holdfast, "acme")).toBeUndefined();
  expect(sandbox.has(`${sandbox.data}/agents/acme`)).toBe(false);
});

test("a package that asks for a newer Node is refused", async ({ holdfast, registry, script }) => {
  registry.publishOnNpm("acme", "1.0.0", script, { engines: { node: "^98.2 || >=99" } });
  registry.list({ npx: { package: "acme@1.0.0" } });
  expect((await holdfast.cli("agents", "install", "acme")).stderr).toContain("Install Node.js 98.2 or later");
});

test("a uvx agent is installed by uv, into the data folder", async ({ holdfast, sandbox, registry, script }) => {
  const agent = sandbox.write("acme", script, 0o755);
  const uv = `#!/bin/sh\necho "$*" > "$HOME/uv"\nmkdir "$UV_TOOL_BIN_DIR" && cp '${agent}' "$UV_TOOL_BIN_DIR"\n`;
  sandbox.write(`${sandbox.home}/bin/uv`, uv, 0o755);
  sandbox.env.PATH = `${sandbox.home}/bin:${sandbox.env.PATH}`;
  registry.list({ uvx: { package: "acme==1.0.0" } });
  await holdfast.ok("agents", "install", "acme");
  expect(sandbox.read(`${sandbox.home}/uv`)).toMatch(/^tool install .* -- acme==1\.0\.0\n/);
  expect(await holdfast.ok("run", "--agent", "acme", "Hello")).toContain("OK.");
});

for (const name of ["acme.tar.gz", "acme.tar.bz2", "acme.zip", "acme"]) {
  test(`a binary agent is installed from ${name}`, async ({ holdfast, registry, script }) => {
    const bytes = name === "acme" ? Buffer.from(script) : registry.archive(name, { acme: script });
    registry.listBinary(registry.serve(`/${name}`, bytes), { sha256: sha256(bytes).toUpperCase() });
    await holdfast.ok("agents", "install", "acme");
    expect(await holdfast.ok("run", "--agent", "acme", "Hello")).toContain("OK.");
  });
}

test("no kind of bad update replaces the working version", async ({ holdfast, sandbox, registry, script }) => {
  const good = registry.serve("/good.tgz", registry.archive("good.tgz", { acme: script }));
  const crashing = registry.archive("bad.tgz", { acme: "#!/bin/sh\necho 'Illegal instruction' >&2\nexit 1\n" });
  registry.listBinary(good);
  await holdfast.ok("agents", "install", "acme");

  const updates: [string, object, string][] = [
    [`${registry.url}/gone.tgz`, {}, "the server answered 404"],
    [good, { sha256: "0".repeat(64) }, "its checksum is not the one in the registry"],
    [good, { cmd: "./other" }, "it has no file ./other"],
    [good, { cmd: "../agent.json" }, "is outside its own folder"],
    [registry.serve("/page.zip", Buffer.from("<html>")), {}, "page.zip is unusable"],
    [registry.serve("/bad.tgz", crashing), {}, "Illegal instruction"],
  ];
  for (const [archive, more, cause] of updates) {
    registry.listBinary(archive, more, "2.0.0");
    const { status, stderr } = await holdfast.cli("agents", "install", "acme");
    expect(stderr).toContain(cause);
    expect(stderr).toContain("Version 1.0.0 is still in place.");
    expect(status).toBe(1);
  }
  expect(copies(sandbox, "acme")).toHaveLength(1);
  expect(await holdfast.ok("run", "--agent", "acme", "Hello")).toContain("OK.");

  registry.listBinary(good, {}, "2.0.0");
  await holdfast.ok("agents", "install", "acme");
  expect(await versionOf(holdfast, "acme")).toBe("2.0.0");
});

test("an archive writes nothing outside its own folder", async ({ holdfast, sandbox, registry }) => {
  const outside = sandbox.home;
  const cwd = `${sandbox.tmp}/packing`;
  sandbox.write(`${cwd}/real/stray`, "");
  const up = "../".repeat(20) + outside.slice(1);
  const packs = {
    "up.tgz": `tar -P -czf up.tgz --transform 's,^real,${up},' real/stray`,
    "whole.tgz": `tar -P -czf whole.tgz --transform 's,^real,${outside},' real/stray`,
    "link.tgz": `ln -s ${outside} link; tar -czf link.tgz --transform 's,^real,link,' link real/stray`,
    "up.zip": `touch ${outside}/stray; zip -q up.zip ${up}/stray; rm ${outside}/stray`,
    "link.zip": `touch link/stray; zip -qy link.zip link link/stray; rm link/stray`,
  };
  for (const [name, pack] of Object.entries(packs)) {
    expect((await sandbox.spawn("sh", ["-ec", `cd ${cwd}; ${pack}`]).exited).status).toBe(0);
    registry.listBinary(registry.serve(`/${name}`, readFileSync(`${cwd}/${name}`)));
    expect((await holdfast.cli("agents", "install", "acme")).stderr, name).toContain("is unusable");
    expect(sandbox.has(`${outside}/stray`), name).toBe(false);
  }
});

test("Ctrl-C ends an install and leaves nothing of it", async ({ holdfast, sandbox, registry }) => {
  const downloading = gate();
  registry.listBinary(
    registry.serve("/slow.tgz", (response) => {
      response.writeHead(200, { "content-length": 4_000_000 }).write(Buffer.alloc(2_000_000));
      return downloading.pass();
    }),
  );
  const install = holdfast.spawn(["agents", "install", "acme"]);
  await install.prints("Downloading");
  expect((await holdfast.cli("agents", "install", "acme")).stderr).toContain("is under way");
  expect((await install.kill("SIGINT")).status).toBe(130);
  expect(copies(sandbox, "acme")).toEqual([]);
});

test("an agent that is working cannot be removed", async ({ holdfast, fake }) => {
  const working = gate();
  fake.on("Work", () => working.pass());
  await holdfast.start("Work", { agent: "fake" });
  await working.reached();
  expect((await holdfast.cli("agents", "remove", "fake")).stderr).toContain("is working in a session");
});
