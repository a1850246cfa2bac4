import { readdirSync } from "node:fs";
import { expect, until } from "../harness/index.ts";
import { startOn, test } from "../machines/index.ts";

test("what the user's SSH config forwards, sends and runs for their logins stays out of the link", async ({
  holdfast,
  sandbox,
  machines,
}) => {
  const server = await machines.prepare("gpu");
  const ssh = `${sandbox.root}/ssh`;
  await sandbox.spawn("ssh-agent", ["-D", "-a", `${ssh}/agent`]).prints("Agent pid");
  Object.assign(sandbox.env, { LC_TOKEN: "only-on-the-laptop", SSH_AUTH_SOCK: `${ssh}/agent` });
  server.configure(
    `IdentityAgent ${ssh}/agent\nForwardAgent yes\nSendEnv LC_* HOLDFAST_*\nRequestTTY force`,
    `PermitLocalCommand yes\nLocalCommand touch ${ssh}/left-by-command`,
    `LocalForward ${ssh}/left-by-forward ${ssh}/agent\nControlMaster auto\nControlPath ${ssh}/left-by-master`,
  );
  // The user's own login shows that the config is in force.
  await sandbox.spawn("ssh", ["-T", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no", "gpu", "true"], {
    input: "",
  }).exited;
  for (const name of ["LC_TOKEN", "SSH_AUTH_SOCK"]) expect(server.sandbox.read("../received")).toContain(name);

  server.configure("RemoteCommand tmux attach");
  await holdfast.ok("machines", "add", "gpu", "gpu");
  await (await startOn(holdfast, server, "Hello")).says("OK.");
  expect(server.sandbox.read("../received")).not.toMatch(/^(LC_TOKEN|HOLDFAST_HOME|SSH_AUTH_SOCK|SSH_TTY)=/m);
  expect(readdirSync(ssh).filter((name) => name.startsWith("left-by"))).toEqual([]);
});

test("a shared connection that the user has opened is used, and outlives the link", async ({
  holdfast,
  sandbox,
  machines,
}) => {
  const server = await machines.prepare("gpu");
  server.configure(`ControlPath ${sandbox.root}/ssh/shared`);
  sandbox.spawn("ssh", ["-MN", "gpu"]);
  await until(() => sandbox.has("../ssh/shared"));
  // As after a second factor, no new login would get in.
  server.sandbox.write("../authorized_keys", "");
  await holdfast.ok("machines", "add", "gpu", "gpu");
  await holdfast.ok("machines", "remove", "gpu");
  expect((await sandbox.spawn("ssh", ["-O", "check", "gpu"]).exited).status).toBe(0);
});

test("a config that silences ssh does not hide why a login failed", async ({ holdfast, machines }) => {
  const server = await machines.prepare("gpu");
  server.configure("LogLevel QUIET");
  server.sandbox.write("../authorized_keys", "");
  expect((await holdfast.cli("machines", "add", "gpu", "gpu")).stderr).toContain("gpu refused the login");
});

for (const shell of ["fish", "zsh"]) {
  test(`a login shell that is ${shell}, and greets in Latin-1, takes the program and the link`, async ({
    holdfast,
    machines,
  }) => {
    const server = await machines.prepare("gpu");
    const greeting = String.raw`printf 'Gr\374\337e\n{ motd }\n'; printf 'Loading' >&2`;
    server.sandbox.write("../shell", `#!/bin/sh\n${greeting}\nexec ${shell} "$@"\n`, 0o755);
    server.uninstall();
    expect((await holdfast.cli("machines", "add", "gpu", "gpu")).stderr).toContain("holdfast machines install gpu");
    await holdfast.ok("machines", "install", "gpu");
    await (await startOn(holdfast, server, "Hello")).says("OK.");
  });
}
