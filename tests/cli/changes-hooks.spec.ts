import { FAKE, notices, test } from "../changes/repository.ts";
import { expect, gate } from "../harness/index.ts";

const LOG_REASON = 'echo "$HOLDFAST_TURN $HOLDFAST_REASON" >> ../hook.log';

test("a turn's commits, push and pull request are listed once, and on_complete gets the facts", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  git.withGh();
  git.sh(
    'git config remote.origin.pushurl "$PWD/../origin.git"; git remote set-url origin git@github.com:shop/api.git',
  );
  sandbox.settings({ hooks: { on_complete: "env > ../facts" } });
  sandbox.env.MINE = "the caller's";
  fake.on("Ship", (agent) => {
    git.run(
      agent,
      "git switch -qc fix; echo 1 > a; git add a; git commit -qm 'Add a'; git commit -q --allow-empty -m Tidy",
    );
    git.run(agent, "git push -u origin fix && gh pr create --fill");
  });
  const session = await holdfast.start("Ship $(touch x)", FAKE);
  await session.settled();

  const told = [
    `2 commits on fix.\n${git.sh("git log --reverse --format='%h %s' main..")}`,
    "Pushed to origin/fix.\nhttps://github.com/shop/api/tree/fix",
    "The pull request is open.\nhttps://github.com/shop/api/pull/7",
  ];
  expect(await notices(session)).toEqual(told);
  expect(sandbox.read("../facts").split("\n")).toEqual(
    expect.arrayContaining([
      `HOLDFAST_SESSION=${session.id}`,
      "HOLDFAST_TITLE=Ship $(touch x)",
      "HOLDFAST_BRANCH=fix",
      "HOLDFAST_FILES_CHANGED=1",
      `HOLDFAST_COMMITS=${git.sh("echo $(git rev-list --reverse main..)")}`,
      "HOLDFAST_PUSHED=origin/fix",
      "HOLDFAST_PULL_REQUEST=https://github.com/shop/api/pull/7",
      "MINE=the caller's",
    ]),
  );
  await holdfast.ok("send", session.id, "Thanks");
  expect(await notices(session)).toEqual(told);
});

test("a push that is rejected is shown, the agent's and the user's", async ({ holdfast, fake, git }) => {
  git.overtake();
  fake.on("Ship", (agent) => git.run(agent, "git commit -q --allow-empty -m Ours && git push"));
  const session = await holdfast.start("Ship", FAKE);
  await session.settled();
  expect((await notices(session)).at(-1)).toMatch(/^The agent's push failed.*rejected/s);
  await expect(session.call("push_changes")).rejects.toThrow(/The push was rejected/);
});

test("without gh, a pull request says what is missing and pushes nothing", async ({ holdfast, sandbox, fake, git }) => {
  fake.on("Commit", (agent) => git.run(agent, "git switch -qc fix; git commit -q --allow-empty -m Ours"));
  const session = await holdfast.start("Commit", FAKE);
  await session.settled();
  sandbox.env = git.withOnly("git", "bash");
  const api = await holdfast.connect();
  const request = { sessionId: session.id, title: "Fix", body: "" };
  await expect(api.call("open_pull_request", request)).rejects.toThrow(/gh, which is not on the PATH/);
  expect(git.sh("git ls-remote origin fix")).toBe("");
});

test("a Stop during the hooks leaves the turn completed, the hooks run once, and the queue paused", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  const hook = sandbox.job("hook", { before: LOG_REASON, after: "echo ended >> ../hook.log" });
  sandbox.settings({ hooks: { on_complete: hook.command } });
  const replying = gate();
  fake.on("First", () => replying.pass());
  const session = await holdfast.start("First", FAKE);
  await replying.reached();
  await session.send("Second");
  replying.open();
  await hook.started();
  await holdfast.ok("stop", session.id);
  hook.finish();

  expect(await session.settled()).toMatchObject({
    session: { status: "completed" },
    turns: [{ outcome: "completed" }],
    queue: [{ text: "Second" }],
    queuePaused: true,
  });
  expect(git.sh("cat ../hook.log")).toBe("1 turn_complete\nended");
});

for (const reason of ["held_until_cap", "hold_stopped", "hold_lost"]) {
  test(`the hooks and the note offer work after ${reason}`, async ({ holdfast, sandbox, fake, git }) => {
    sandbox.settings({ hooks: { on_complete: LOG_REASON } });
    fake.on("Build", (agent) => {
      git.run(agent, "git commit -q --allow-empty -m Prepare");
      agent.startTask("t1", "Run the build");
    });
    const session = await holdfast.start("Build", {
      ...FAKE,
      args: reason === "held_until_cap" ? ["--cap", "1s"] : [],
    });
    if (reason !== "held_until_cap") await session.holding();
    if (reason === "hold_stopped") await session.stop();
    if (reason === "hold_lost") await holdfast.killHost();
    expect((await session.settled()).session.completionReason).toBe(reason);

    await expect.poll(() => git.sh("cat ../hook.log || true")).toBe(`1 ${reason}`);
    await expect.poll(() => notices(session)).toContainEqual(expect.stringMatching(/^1 commit on main/));
    expect(await session.call("get_note")).toMatchObject({
      offer: "Write a note",
      explanation: expect.stringContaining("wait for background work"),
    });
  });
}

test("neither the hooks nor the note offer follow an interrupted turn", async ({ holdfast, sandbox, fake, git }) => {
  sandbox.settings({ hooks: { on_complete: LOG_REASON } });
  const session = await holdfast.start("Hi", FAKE);
  await session.settled();
  fake.on("Work", (agent) => (agent.say("Working."), gate().pass()));
  await session.send("Work");
  await session.says("Working.");
  await session.stop();
  expect((await session.settled()).session.completionReason).toBe("interrupted");
  expect(git.sh("cat ../hook.log")).toBe("1 turn_complete");
  expect(await session.call("get_note")).toMatchObject({
    offer: null,
    explanation: expect.stringContaining("You stopped"),
  });
});

test("on_complete is ended at its time limit with all that it started, and a failure shows its output", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  const slow = sandbox.job("slow");
  sandbox.settings({ hooks: { on_complete: `${slow.command} & wait`, time_limit: "5s" } });
  fake.on("Hi", (agent) => agent.say("Hello."));
  const session = await holdfast.start("Hi", FAKE);
  expect((await session.settled()).session.status).toBe("completed");
  await slow.ended();
  sandbox.settings({ hooks: { on_complete: "printf '\\033[31mLint failed\\033[0m' >&2; exit 3", time_limit: "1m" } });
  await holdfast.ok("send", session.id, "Hi");
  expect(await notices(session)).toEqual([
    "The on_complete command was ended at its time limit of 5s.",
    "The on_complete command failed with exit 3.\nLint failed",
  ]);
});

test("a repository's command runs only while those very words are trusted", async ({
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  const ask = (word) => sandbox.write(".holdfast.toml", `[hooks]\non_complete = "echo ${word} >> ../hook.log"\n`);
  ask("first");
  fake.on("Hi", (agent) => agent.say("Hello."));
  const session = await holdfast.start("Hi", FAKE);
  await session.settled();
  const turn = () => holdfast.ok("send", session.id, "Hi");
  expect(await holdfast.cli("trust")).toMatchObject({ status: 1, stdout: expect.stringContaining("echo first") });
  await turn();
  expect(sandbox.has("../hook.log")).toBe(false);
  expect(await notices(session)).toEqual([expect.stringContaining("was not run")]);

  await holdfast.ok("trust", "--yes");
  await turn();
  ask("second");
  await turn();
  ask("first");
  await holdfast.ok("trust", "--revoke");
  await turn();
  expect(git.sh("cat ../hook.log")).toBe("first");

  sandbox.write(".holdfast.toml", "[hooks]\non_complete = 3\n");
  await turn();
  expect((await notices(session)).at(-1)).toContain(".holdfast.toml, line 2");
});

test("the note is the agent's reply, stays out of the tree, and is offered again once it is behind", async ({
  holdfast,
  model,
  git,
}) => {
  model.on("Fix the cart", "Fixed.");
  model.on("Write this session's note", "# Cart\n\nThe total is fixed.");
  model.on("Add tests", "Added.");
  const session = await holdfast.start("Fix the cart");
  await session.settled();
  expect(await holdfast.cli("note", session.id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--write"),
  });
  expect(await holdfast.ok("note", session.id, "--write")).toBe("# Cart\n\nThe total is fixed.\n");
  await session.settled();
  expect(await session.call("get_note")).toMatchObject({ offer: null, explanation: "" });
  expect(git.sh("git status --porcelain")).toBe("");

  await holdfast.ok("send", session.id, "Add tests");
  await holdfast.stopHost();
  expect(await holdfast.json("note", session.id)).toMatchObject({
    note: { markdown: expect.stringContaining("# Cart") },
    offer: "Update the note",
  });
});
