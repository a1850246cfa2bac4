import { expect } from "../harness/index.ts";
import { startOn, test } from "../machines/index.ts";
import { open } from "./view.ts";

test("a path in a remote session's reply is found there, and opens in the editor here", async ({
  page,
  holdfast,
  sandbox,
  machines,
  fake,
}) => {
  const editor = sandbox.write(`${sandbox.home}/edit`, `#!/bin/sh\necho "$@" > '${sandbox.home}/opened'\n`, 0o755);
  sandbox.settings({ remote_editor: `${editor} {host} {line} {path}` });
  sandbox.write(`${sandbox.home}/opened`, "");
  const server = await machines.add("gpu");
  const path = server.sandbox.write("src/sweep.py", "");
  fake.on("Look", (agent) => agent.say("See `src/sweep.py:12` and `sweep.py:7`."));
  await open(page, holdfast, await startOn(holdfast, server, "Look"));
  for (const name of ["src/sweep.py:12", "sweep.py:7"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await expect.poll(() => sandbox.peek(`${sandbox.home}/opened`)).toBe(`gpu ${name.split(":")[1]} ${path}\n`);
  }
});
