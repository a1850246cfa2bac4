import { readdirSync, statSync } from "node:fs";
import { test } from "../changes/repository.ts";
import { expect, until } from "../harness/index.ts";

const modeOf = (file: string) => (statSync(file).mode & 0o777).toString(8);

/** An agent that makes a file where it is started. */
const maker = (sandbox, fake) =>
  sandbox.write(`${sandbox.root}/maker`, `#!/bin/sh\nenv > made-by-agent\nexec ${fake.command}\n`, 0o755);

function under(mask: string, { sandbox, holdfast }, ...args: string[]) {
  return sandbox.spawn("sh", ["-c", `umask ${mask}; exec "$@"`, "sh", holdfast.program, ...args]);
}

for (const [host, caller, mode] of [
  ["000", "077", "600"],
  ["077", "002", "664"],
]) {
  test(`the agent, git and a hook make files with the caller's umask ${caller}, not the host's`, async ({
    holdfast,
    sandbox,
    fake,
    git: _git,
  }) => {
    await under(host, { sandbox, holdfast }, "list").exited;
    await holdfast.api();
    sandbox.settings({ hooks: { on_complete: "touch made-by-hook" } });

    const flags = ["--worktree", "--agent-command", maker(sandbox, fake)];
    expect((await under(caller, { sandbox, holdfast }, "run", ...flags, "--", "Hi").exited).status).toBe(0);
    const tree = `${sandbox.data}/worktrees/${readdirSync(`${sandbox.data}/worktrees`)[0]}`;
    await until(() => sandbox.has(`${tree}/made-by-hook`));
    for (const file of ["made-by-agent", "README.md", "made-by-hook"])
      expect(modeOf(`${tree}/${file}`), file).toBe(mode);
    expect(sandbox.read(`${tree}/made-by-agent`)).not.toContain("UMASK");
  });
}
