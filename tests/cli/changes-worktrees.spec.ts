import { FAKE, notices, test } from "../changes/repository.ts";
import { expect, gate } from "../harness/index.ts";

const IN_WORKTREE = { ...FAKE, args: ["--worktree"] };

test("a session starts in its own worktree and branch, after a set-up that is not part of its diff", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  sandbox.write(".env", "KEY=1\n");
  sandbox.settings({ hooks: { worktree_setup: 'cat "$HOLDFAST_PROJECT/.env" >> .env' } });
  fake.on("Fix", (agent) => git.edit(agent, "cart.js", git.sh("cat .env", agent.cwd)));
  const session = await holdfast.start("Fix the cart's total", IN_WORKTREE);
  const { cwd, project } = (await session.settled()).session;
  await holdfast.ok("send", session.id, "Thanks");

  expect(project).toBe(sandbox.project);
  expect(git.sh("git branch --show-current; cat .env cart.js", cwd)).toMatch(
    /^holdfast\/fix-the-cart-s-total-\w{4}\nKEY=1\nKEY=1$/,
  );
  expect(git.sh("git status --porcelain --branch")).toBe("## main...origin/main\n?? .env");
  expect((await holdfast.json("diff", session.id)).files).toMatchObject([{ path: "cart.js" }]);
});

test("a repository's set-up waits for trust, and runs before the next turn once it has it", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  sandbox.write(".holdfast.toml", '[hooks]\nworktree_setup = "echo ran >> set-up"\n');
  git.sh("git add -A; git commit -qm Hooks");
  fake.on("Hi", (agent) => agent.say("Hello."));
  const session = await holdfast.start("Hi", IN_WORKTREE);
  const { cwd } = (await session.settled()).session;
  expect(await notices(session)).toEqual([expect.stringContaining("worktree_setup command in this repository")]);
  expect(sandbox.has(`${cwd}/set-up`)).toBe(false);
  await holdfast.ok("trust", "--yes");
  await holdfast.ok("send", session.id, "Hi");
  await holdfast.ok("send", session.id, "Hi");
  expect(sandbox.read(`${cwd}/set-up`)).toBe("ran\n");
});

test("a Stop ends a set-up that hangs", async ({ holdfast, sandbox, fake, git }) => {
  const setup = sandbox.job("setup");
  git.sh("git add -A; git commit -qm Setup");
  sandbox.settings({ hooks: { worktree_setup: setup.command } });
  const session = await holdfast.start("Hi", IN_WORKTREE);
  await setup.started();
  await session.stop();
  expect((await session.settled()).session.status).toBe("cancelled");
  await setup.ended();
  expect(fake.calls("session/prompt")).toEqual([]);
});

test("removing a worktree with uncommitted or unmerged work asks first, and its diff outlives it", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  const working = gate();
  fake.on("Fix", (agent) => (git.edit(agent, "new", "1\n"), working.pass()));
  const session = await holdfast.start("Fix", { ...FAKE, args: ["--worktree", "--branch", "fix"] });
  await working.reached();
  const remove = (...flags) => holdfast.cli("worktree", "remove", "fix", ...flags);
  expect((await remove("--yes")).stderr).toContain("is at work");
  working.open();
  const { cwd } = (await session.settled()).session;

  expect(await remove()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/uncommitted changes to 1 file.*\nnew/),
  });
  await session.call("commit_changes", { message: "Add", paths: ["new"] });
  expect(await remove()).toMatchObject({ status: 1, stderr: expect.stringContaining("1 commit not merged") });
  expect(sandbox.has(cwd)).toBe(true);
  expect((await remove("--yes")).status).toBe(0);
  expect([sandbox.has(cwd), git.sh("git log -1 --format=%s fix")]).toEqual([false, "Add"]);

  git.sh("git branch -D fix; git reflog expire --expire=now --all; git gc -q --prune=now");
  expect(await holdfast.ok("diff", session.id)).toContain("+++ b/new");
});

test("deleting a session removes its worktree only if no work would be lost", async ({ holdfast, fake, git }) => {
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  for (const prompt of ["Look", "Edit"]) {
    const session = await holdfast.start(prompt, IN_WORKTREE);
    await session.settled();
    await holdfast.ok("delete", session.id);
  }
  const [kept, ...others] = await holdfast.json("worktree", "list");
  expect([others, kept.sessions, git.sh("cat new", kept.path)]).toEqual([[], [], "1"]);
  expect(git.sh("git branch --format='%(refname:short)'")).toBe(`${kept.branch}\nmain`);

  git.sh(`rm -r '${kept.path}'`);
  await holdfast.ok("worktree", "remove", kept.path);
  expect(git.sh("git worktree list | wc -l; git branch")).toBe("1\n* main");
});

test("a branch that is taken or badly named starts nothing and keeps the prompt", async ({ holdfast, fake, git }) => {
  for (const branch of ["main", "a b", "-f"]) {
    const { status, stderr } = await holdfast.cli(
      "run",
      "--agent",
      "fake",
      "--worktree",
      `--branch=${branch}`,
      "Fix it",
    );
    expect([status, stderr]).toEqual([1, expect.stringMatching(new RegExp(`${branch}.*Fix it`, "s"))]);
  }
  expect([await holdfast.json("list"), fake.sessions, git.sh("git worktree list | wc -l")]).toEqual([[], [], "1"]);
});

test("a session queued behind another starts in its tree once that one settles, with a diff of its own", async ({
  holdfast,
  fake,
  git,
}) => {
  const working = gate();
  fake.on("First", (agent) => (git.edit(agent, "first", "1\n"), working.pass()));
  fake.on("Second", (agent) => git.edit(agent, "second", "2\n"));
  const ahead = await holdfast.start("First", IN_WORKTREE);
  await working.reached();
  const behind = await holdfast.start("Second", { ...FAKE, args: ["--after", ahead.id.slice(0, 8)] });
  expect((await behind.show()).session.status).toBe("queued");
  await ahead.stop();
  const { cwd, project } = (await ahead.settled()).session;
  expect((await behind.settled()).session).toMatchObject({ status: "completed", cwd, project });
  expect((await holdfast.json("diff", behind.id)).files).toMatchObject([{ path: "second" }]);
});

test("deleting a session keeps a worktree that has ignored files", async ({ holdfast, fake, git }) => {
  git.sh("echo /results > .gitignore; git add -A; git commit -qm Ignore");
  fake.on("Measure", (agent) => git.edit(agent, "results/run.csv", "42\n"));
  const session = await holdfast.start("Measure", IN_WORKTREE);
  const { cwd } = (await session.settled()).session;
  await holdfast.ok("delete", session.id);
  expect(await holdfast.json("worktree", "list")).toMatchObject([{ path: cwd, sessions: [] }]);
  expect((await holdfast.cli("worktree", "remove", cwd)).stderr).toMatch(/files that git ignores.*\nresults\//);
  expect(git.sh("cat results/run.csv", cwd)).toBe("42");
});

test("uncommitted work inside a submodule keeps its worktree from being removed unasked, and its commits outlive a yes", async ({
  holdfast,
  fake,
  git,
}) => {
  const submodule = "git -c protocol.file.allow=always submodule -q";
  git.sh(`${submodule} add "$PWD/../origin.git" library; git commit -qm Library`);
  fake.on("Fix", (agent) => git.run(agent, `${submodule} update --init && echo fixed > library/cart.js`));
  const session = await holdfast.start("Fix", IN_WORKTREE);
  const { cwd } = (await session.settled()).session;
  expect(await holdfast.cli("worktree", "remove", cwd)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/uncommitted changes.*\nlibrary/),
  });
  await holdfast.ok("delete", session.id);
  expect(git.sh("cat library/cart.js", cwd)).toBe("fixed");

  git.sh("git -C library commit -qam Fixed", cwd);
  expect((await holdfast.cli("worktree", "remove", cwd)).stderr).toContain("unpushed commits in library");
  const { stderr } = await holdfast.cli("worktree", "remove", cwd, "--yes");
  expect(git.sh("git show HEAD:cart.js", /are kept in (.*)\.$/m.exec(stderr)![1])).toBe("fixed");
});
