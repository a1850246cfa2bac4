import { mkdirSync } from "node:fs";
import { CART, FAKE, notices, test } from "../changes/repository.ts";
import { agents, background, expect, gate, shell, tool, until } from "../harness/index.ts";

const footers = async (session) =>
  (await session.rows()).filter(({ body }) => body.type === "footer").map(({ body }) => body.changes);
const paths = async (holdfast, ...args) => (await holdfast.json("diff", ...args)).files.map(({ path }) => path);

test("a file that a background shell writes during the hold is in that turn's diff", async ({
  holdfast,
  sandbox,
  model,
  git,
}) => {
  const build = sandbox.job("build", { after: "echo built > out.txt" });
  model.on(
    "Build it",
    tool("Write", { file_path: `${sandbox.project}/plan.md`, content: "Plan\n" }),
    background(build.command, "Run the build"),
    "Started.",
  );
  model.afterTask("Run the build", shell("echo checked > checked.txt"), "Done.");
  const session = await holdfast.start("Build it");
  await session.holding();
  await expect.poll(() => footers(session)).toEqual([{ files: 1, added: 1, removed: 0 }]);
  build.finish();
  await session.says("Done.");
  await session.settled();

  expect(await footers(session)).toEqual([{ files: 3, added: 3, removed: 0 }]);
  expect(await holdfast.ok("diff", session.id, "--turn", "1")).toContain("+++ b/out.txt\n@@ -0,0 +1 @@\n+built\n");
  const plan = await holdfast.json("undo", session.id, "--dry-run");
  expect(plan.map(({ path, reported }) => [path, reported])).toEqual([
    ["checked.txt", false],
    ["out.txt", false],
    ["plan.md", true],
  ]);
  await holdfast.ok("undo", session.id, "--yes");
  expect(git.sh("git status --porcelain")).toBe("?? build.sh");
});

test("checkpoints leave the user's staged and unstaged changes byte for byte, and go with the session", async ({
  holdfast,
  fake,
  git,
}) => {
  git.sh(
    "echo stashed >> cart.js; git stash -q; echo staged >> README.md; git add README.md; echo unstaged >> README.md",
  );
  const state = () =>
    git.sh("cksum .git/index .git/HEAD README.md; git stash list; git for-each-ref; git count-objects");
  const before = state();
  fake.on("Edit", (agent) => git.edit(agent, "cart.js", "changed\n"));
  const session = await holdfast.start("Edit", FAKE);
  await session.settled();

  expect(state()).toBe(before);
  expect(await paths(holdfast, session.id)).toEqual(["cart.js"]);
  const archives = () => git.sh('ls "$HOLDFAST_HOME/checkpoints"');
  expect(archives()).toBe(session.id);
  await holdfast.ok("delete", session.id);
  expect(archives()).toBe("");
});

test("the patch of a turn and of a session applies, whatever the names and bytes", async ({ holdfast, fake, git }) => {
  fake.on("One", () => void git.sh(`echo 1 > 'a b'; echo 2 > ./-rf; echo 3 > $'two\\nlines'; printf '\\0\\1' > image`));
  fake.on("Two", () => void git.sh(`mv cart.js basket.js; printf 'caf\\xe9\\r\\n\\033[0m' > latin`));
  const session = await holdfast.start("One", FAKE);
  await session.settled();
  await holdfast.ok("send", session.id, "Two");

  expect(await paths(holdfast, session.id, "--turn", "1")).toEqual(["-rf", "a b", "image", "two\nlines"]);
  expect(await holdfast.ok("diff", session.id, "--turn", "2", "--stat")).toMatch(/renamed .* cart.js → basket.js/);
  const diff = `'${holdfast.program}' diff ${session.id}`;
  git.sh(`git clone -q . ../whole; cd ../whole; ${diff} | git apply; diff -r -x .git . ../project`);
  git.sh(
    `git clone -q . ../turns; cd ../turns; for n in 1 2; do ${diff} --turn $n | git apply; done; diff -r -x .git . ../project`,
  );
  expect((await holdfast.cli("diff", session.id, "--turn", "9")).stderr).toContain(
    "There is no turn 9: this session has 2 turns.",
  );
});

test("a steer stays in its turn's span, and a turn at work shows its changes so far", async ({
  holdfast,
  fake,
  git,
}) => {
  const working = gate();
  fake.on("Begin", async (agent) => {
    git.edit(agent, "first", "1\n");
    await working.pass();
  });
  fake.on("Also", (agent) => git.edit(agent, "second", "2\n"));
  const session = await holdfast.start("Begin", FAKE);
  await working.reached();
  expect(await paths(holdfast, session.id, "--turn", "1")).toEqual(["first"]);
  expect((await holdfast.cli("undo", session.id, "--turn", "1")).stderr).toContain("still at work");
  await session.send("Also this", "now");
  await session.settled();
  expect(await paths(holdfast, session.id, "--turn", "1")).toEqual(["first", "second"]);
});

for (const ending of ["stopped", "failed", "cut off by a crash"]) {
  test(`a turn that is ${ending} still has its diff and its undo`, async ({ holdfast, sandbox, fake, git }) => {
    fake.on("Edit", async (agent) => {
      git.edit(agent, "cart.js", "half\n");
      agent.say("Halfway.");
      if (ending === "failed") throw { code: -32603, message: "Overloaded" };
      await gate().pass();
    });
    const session = await holdfast.start("Edit", FAKE);
    await session.says("Halfway.");
    if (ending === "stopped") await session.stop();
    else if (ending !== "failed") await holdfast.killHost();
    expect((await session.settled()).session.turnCompleted).toBe(false);

    await expect.poll(() => footers(session)).toEqual([{ files: 1, added: 1, removed: 30 }]);
    expect(await holdfast.ok("diff", session.id)).toContain("+half");
    await holdfast.ok("undo", session.id, ...(["stopped", "failed"].includes(ending) ? [] : ["--yes"]));
    expect(sandbox.read("cart.js")).toBe(CART);
  });
}

test("undo lists its files, needs a yes for those not reported, keeps later edits and tells the agent", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  fake.on("Edit", (agent) => {
    git.edit(agent, "cart.js", CART.replace("= 2;", "= 'agent';"));
    sandbox.write("-mine.txt", "typed during the turn\n");
  });
  const session = await holdfast.start("Edit", FAKE);
  await session.settled();
  git.sh("sed -i 's/= 29;/= later;/' cart.js");
  const edited = sandbox.read("cart.js");

  const refused = await holdfast.cli("undo", session.id);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
  expect(refused.stdout).toMatch(
    /delete +-mine.txt +\(not reported by the agent\)\nrestore +cart.js +\(later edits are kept\)/,
  );
  const unconfirmed = { stretch: { type: "turn", number: 1 }, paths: null, confirmed: false };
  await expect(session.call("undo_changes", unconfirmed)).rejects.toMatchObject({ code: "needs_confirmation" });
  expect(sandbox.read("cart.js")).toBe(edited);

  await holdfast.ok("undo", session.id, "--file", "cart.js");
  expect([sandbox.read("cart.js"), sandbox.has("-mine.txt")]).toEqual([CART.replace("= 29;", "= later;"), true]);
  await holdfast.ok("send", session.id, "Go on");
  expect((await fake.session()).prompt).toMatch(/undid the changes of turn 1 .*"cart.js".*\n\nGo on$/);

  await holdfast.ok("undo", session.id, "--redo");
  expect(sandbox.read("cart.js")).toBe(edited);
  await holdfast.ok("undo", session.id, "--turn", "1", "--file", "-mine.txt", "--yes");
  expect(sandbox.has("-mine.txt")).toBe(false);
  expect((await holdfast.cli("undo", session.id, "--file", "README.md")).stderr).toContain("was not changed by turn 1");
});

test("a conflict is named and nothing changes", async ({ holdfast, sandbox, fake, git }) => {
  fake.on("Edit", (agent) => ["README.md", "cart.js"].forEach((path) => git.edit(agent, path, "agent\n")));
  const session = await holdfast.start("Edit", FAKE);
  await session.settled();
  sandbox.write("cart.js", "mine\n");
  const { status, stderr } = await holdfast.cli("undo", session.id, "--yes");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Nothing was undone.*\ncart.js/)]);
  expect(git.sh("cat README.md cart.js")).toBe("agent\nmine");
});

test("a session in a new subfolder is undone from the top, and keeps its folder", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  git.sh("mkdir web");
  fake.on("Edit", (agent) => git.edit(agent, "index.html", "Hi\n"));
  const session = await holdfast.start("Edit", { ...FAKE, args: ["--cwd", "web"] });
  await session.settled();
  expect(await holdfast.ok("undo", session.id)).toBe("delete  web/index.html\n");
  expect([sandbox.has("web"), sandbox.has("web/index.html")]).toEqual([true, false]);
});

test("outside a repository the chat works in silence, and diff and undo say why they cannot", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  mkdirSync(`${sandbox.root}/.git`);
  fake.on("Hi", (agent) => agent.say("Hello."));
  const session = await holdfast.start("Hi", FAKE);
  expect((await session.settled()).session.status).toBe("completed");
  expect(await notices(session)).toEqual([]);
  for (const args of [
    ["diff", session.id],
    ["undo", session.id],
    ["run", "--agent", "fake", "--worktree", "Hi"],
  ]) {
    expect(await holdfast.cli(...args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not in a git repository"),
    });
  }
});

test("a repository with no commit has diffs and undo, and says why it has no push or worktree", async ({
  holdfast,
  fake,
  git,
}) => {
  git.sh("rm -rf .git; git init -q");
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  const session = await holdfast.start("Edit", FAKE);
  await session.settled();
  expect(await holdfast.ok("undo", session.id)).toBe("delete  new\n");
  expect(await session.call("get_publishing")).toMatchObject({
    cannotCommit: null,
    cannotPush: expect.stringContaining("no commit yet"),
  });
  expect((await holdfast.cli("run", "--agent", "fake", "--worktree", "Hi")).stderr).toContain("has none yet");
});

test("a locked index and a rebase leave the diff working, and are named where they are in the way", async ({
  holdfast,
  fake,
  git,
}) => {
  git.sh("touch .git/index.lock");
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  const session = await holdfast.start("Edit", FAKE);
  await session.settled();
  expect((await session.call("get_publishing")).cannotCommit).toContain("The index is locked");

  git.sh("rm .git/index.lock; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi --root");
  expect(await paths(holdfast, session.id)).toEqual(["new"]);
  expect((await holdfast.cli("undo", session.id)).stderr).toContain("A rebase is in progress");
  await expect(session.call("commit_changes", { message: "Add", paths: ["new"] })).rejects.toThrow(/rebase/);
});

test("a damaged repository is told of once, the chat goes on, and checkpoints come back when it is mended", async ({
  holdfast,
  fake,
  git,
}) => {
  git.sh("cp .git/index ../index; echo damaged > .git/index");
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  const session = await holdfast.start("Hi", FAKE);
  await session.settled();
  await holdfast.ok("send", session.id, "Again");
  expect(await notices(session)).toEqual([expect.stringMatching(/not being recorded.*\n.*index/)]);
  expect((await session.call("get_changes")).problem).toContain("index");

  git.sh("cp ../index .git/index");
  await holdfast.ok("send", session.id, "Edit");
  expect(await session.call("get_changes")).toMatchObject({ problem: null, total: { files: 1 } });
  expect((await holdfast.cli("diff", session.id, "--turn", "1")).stderr).toContain(
    "No checkpoint was taken before turn 1",
  );
});

test("a caller inside a git hook does not point the checkpoints at its own repository", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  const env = {
    GIT_DIR: `${sandbox.root}/origin.git`,
    GIT_INDEX_FILE: `${sandbox.root}/index`,
    GIT_OBJECT_DIRECTORY: `${sandbox.root}/origin.git/objects`,
  };
  const objects = () => git.sh("git -C ../origin.git count-objects");
  const before = objects();
  const { stdout } = await holdfast.spawn(["run", "--agent", "fake", "--detach", "Edit"], { env }).exited;
  await holdfast.session(stdout.trim()).settled();
  expect(await paths(holdfast, stdout.trim())).toEqual(["new"]);
  expect(objects()).toBe(before);
});

test("a folder that its repository ignores says that its changes are not recorded", async ({ holdfast, fake, git }) => {
  git.sh("echo scratch > .gitignore; mkdir scratch");
  fake.on("Edit", (agent) => git.edit(agent, "new", "1\n"));
  const session = await holdfast.start("Edit", { ...FAKE, args: ["--cwd", "scratch"] });
  await session.settled();
  expect((await holdfast.cli("undo", session.id)).stderr).toContain("ignores this folder");
});

test("the user's edit, during the hold, of a file that the agent had edited is not undone without a yes", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  fake.on("Edit", (agent) => {
    git.edit(agent, "cart.js", "agent\n");
    agent.startTask("t1", "Run the build");
  });
  const session = await holdfast.start("Edit", FAKE);
  await expect.poll(() => footers(session)).toMatchObject([{ files: 1 }]);
  sandbox.write("cart.js", "agent\nmine\n");
  (await fake.session()).endTask("t1");
  await session.settled();
  expect(await holdfast.cli("undo", session.id)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("not reported"),
  });
  expect(sandbox.read("cart.js")).toBe("agent\nmine\n");
});

const WRITES = {
  claudeV1: (path) => tool("Write", { file_path: path, content: "1\n" }),
  codex: (path) => shell(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+1\n*** End Patch\nEND`),
  gemini: (path) => tool("write_file", { file_path: path, content: "1\n" }),
  opencode: (path) => tool("write", { filePath: path, content: "1\n" }),
};

for (const [name, write] of Object.entries(WRITES)) {
  test(`an edit by ${name} counts as reported, and is undone with no question`, async ({
    holdfast,
    sandbox,
    model,
    git,
  }) => {
    model.on("Write it", write(`${sandbox.project}/new.txt`), "Written.");
    const session = await holdfast.start("Write it", { agent: agents[name] });
    await session.settled();
    expect(await holdfast.ok("undo", session.id)).toBe("delete  new.txt\n");
    expect(git.sh("git status --porcelain")).toBe("");
  });
}

test("undo does not overwrite what a git filter keeps out of the checkpoints", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  git.sh(`echo '*.nb filter=strip' > .gitattributes; git config filter.strip.clean 'sed /^output/d'
    echo code > a.nb; echo code > b.nb; git add -A; git commit -qm Notebooks`);
  fake.on("Fix", (agent) => ["a.nb", "b.nb"].forEach((name) => git.edit(agent, name, "better code\n")));
  const session = await holdfast.start("Fix", FAKE);
  await session.settled();
  sandbox.write("b.nb", "better code\noutput of a long run\n");

  expect(await holdfast.cli("undo", session.id, "--yes")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/restore +a\.nb.*\nconflict +b\.nb/),
  });
  await holdfast.ok("undo", session.id, "--file", "a.nb");
  expect(git.sh("cat a.nb b.nb")).toBe("code\nbetter code\noutput of a long run");
});

test("the user's edit after the host died in mid-turn is not undone without a yes", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  fake.on("Fix", (agent) => (git.edit(agent, "cart.js", "agent\n"), agent.say("Edited."), gate().pass()));
  const session = await holdfast.start("Fix", FAKE);
  await session.says("Edited.");
  await holdfast.killHost();
  sandbox.write("cart.js", "agent\nmine\n");

  await until(async () => (await holdfast.cli("diff", session.id)).stdout.includes("+agent"));
  expect(await holdfast.cli("undo", session.id)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/cart\.js.*not reported/),
  });
  expect(sandbox.read("cart.js")).toBe("agent\nmine\n");
});

test("a fork undoes a turn with its permissions, after its source is deleted and the history is collected", async ({
  holdfast,
  fake,
  git,
}) => {
  git.sh("echo key > .env; chmod 600 .env; echo staged > notes; git add notes");
  fake.capabilities.sessionCapabilities = { ...fake.capabilities.sessionCapabilities, fork: {} };
  fake.handle("session/fork", ({ cwd }, process) => ({ sessionId: fake.open(process, "forked", cwd).id }));
  fake.on("Clean", (agent) => git.run(agent, "rm .env; git rm -qf notes; git gc -q --prune=now"));
  const source = await holdfast.start("Clean", FAKE);
  await source.settled();
  const fork = await source.call("fork_session");
  await holdfast.session(fork.id).settled();
  await holdfast.ok("delete", source.id);
  await holdfast.ok("undo", fork.id, "--yes");
  expect(git.sh("cat .env notes; stat -c %a .env")).toBe("key\nstaged\n600");
});
