import { notices, Repository } from "../changes/repository.ts";
import { expect, until } from "../harness/index.ts";
import { leaveUnsent, startOn, test } from "../machines/index.ts";
import { requireSignIn } from "../setup/sign-in.ts";

test("a remote session commits and pushes there, as that machine's user and with its hooks", async ({
  holdfast,
  sandbox,
  machines,
  fake,
}) => {
  sandbox.env.GIT_AUTHOR_NAME = "Laptop";
  const server = await machines.add("gpu");
  const git = new Repository(server.sandbox);
  fake.on("Fix", (agent) => git.edit(agent, "cart.js", "fixed\n"));
  const session = await startOn(holdfast, server, "Fix");
  await session.settled();
  expect(await session.call("get_publishing")).toMatchObject({ branch: "main", uncommitted: ["cart.js"] });

  const commit = () => session.call("commit_changes", { message: "Fix the cart", paths: ["cart.js"] });
  server.sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\necho Lint failed; exit 1\n", 0o755);
  await expect(commit()).rejects.toMatchObject({ code: "git", detail: "Lint failed" });
  git.sh("rm .git/hooks/pre-commit");
  await commit();
  await session.call("push_changes");
  expect(git.sh("git -C ../origin.git log -1 --format='%an: %s'")).toBe("Test: Fix the cart");
  expect(await notices(session)).toEqual([
    expect.stringContaining("You committed 1 file"),
    "You pushed to origin/main.",
  ]);

  git.overtake();
  git.sh("git commit -q --allow-empty -m Later");
  await expect(session.call("push_changes")).rejects.toThrow("The push was rejected");
  server.cut();
  await machines.link("gpu", "down");
  await expect(commit()).rejects.toMatchObject({ code: "unreachable" });
});

for (const arrived of [true, false]) {
  test(`a run that is repeated after the link dropped ${arrived ? "with its answer" : "before it arrived"} starts one session`, async ({
    holdfast,
    machines,
  }) => {
    const server = await machines.add("gpu");
    await holdfast.api();
    const run = () => holdfast.cli("run", "--on", "gpu", "--agent", "fake", "Start the sweep");
    if (arrived) server.freeze("answers");
    else server.holdBack("create_session");
    const first = run();
    await until(async () => (arrived ? await server.holdfast.json("list") : server.asked("create_session")).length);
    server.cut();
    expect((await first).stderr).toContain("that will not start a second one");
    await holdfast.stopHost();
    expect((await run()).status).toBe(1);

    server.letThrough("create_session");
    await machines.bringBack(server);
    expect(await run()).toMatchObject({ status: 0, stdout: "OK.\n" });
    expect(await server.holdfast.json("list")).toHaveLength(1);
    await run();
    expect(await server.holdfast.json("list")).toHaveLength(2);
  });
}

test("deleting a machine's copies names the messages that were not sent, and needs a yes", async ({
  holdfast,
  machines,
}) => {
  const session = await leaveUnsent(holdfast, machines, "Try a lower rate");

  const { status, stderr } = await holdfast.cli("machines", "remove", "gpu", "--delete-copies");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/have not reached gpu.*\nHello: Try a lower rate/)]);
  expect((await session.show()).queue).toHaveLength(1);
  await holdfast.ok("machines", "remove", "gpu", "--delete-copies", "--yes");
  expect([await holdfast.json("machines"), await holdfast.json("list")]).toEqual([[], []]);
});

test("a terminal sign-in with --on runs on that machine", async ({ holdfast, sandbox, machines, fake }) => {
  const server = await machines.add("gpu");
  requireSignIn(fake, server.sandbox);
  const login = holdfast.spawn(["--on", "gpu", "agents", "login", "fake", "--method", "code"], { input: "4711\n" });
  const { status, stderr } = await login.exited;
  expect([status, stderr]).toEqual([0, expect.stringContaining("https://example.com/device?for=holdfast")]);
  expect([server.sandbox.has(`${server.sandbox.home}/token`), sandbox.has(`${sandbox.home}/token`)]).toEqual([
    true,
    false,
  ]);
});

test("a remote file opens in an editor here that can reach it, and in no other", async ({
  holdfast,
  sandbox,
  machines,
}) => {
  await machines.add("gpu");
  const api = await holdfast.api();
  const open = () => api.call("open_in_editor", { path: "/srv/a b.py", line: 7, machine: "gpu" });
  const editor = (name: string) =>
    sandbox.write(`${sandbox.home}/${name}`, `#!/bin/sh\necho "$*" > "$HOME/opened"\n`, 0o755);
  sandbox.write(`${sandbox.home}/opened`, "");
  for (const [settings, words] of [
    [{ editor: editor("code") }, "--remote ssh-remote+gpu --goto /srv/a b.py:7"],
    [{ editor: editor("zed") }, "ssh://gpu/srv/a b.py:7"],
    [{ remote_editor: `${editor("gvim")} +{line} scp://{host}/{path}` }, "+7 scp://gpu//srv/a b.py"],
  ] as const) {
    sandbox.settings(settings);
    await open();
    await expect.poll(() => sandbox.peek(`${sandbox.home}/opened`)).toBe(`${words}\n`);
  }
  sandbox.settings({ editor: editor("gedit"), remote_editor: undefined });
  await expect(open()).rejects.toThrow("Set `remote_editor`");
});
