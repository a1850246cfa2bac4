import { expect, gate, test, until } from "../harness/index.ts";

const found = async (holdfast, query: string) =>
  (await holdfast.json("search", query)).map(({ excerpt }) => excerpt.matched);

/** Waits until every row is in the index, so that a search can no longer lean on reading the rows themselves. */
function indexed(sandbox) {
  const sql = `SELECT (SELECT count(*) FROM search_stale) + (SELECT count(*) FROM session_messages, search_progress WHERE id > reached)`;
  return until(
    () => sandbox.spawn("sqlite3", ["-readonly", `${sandbox.data}/holdfast.db`, sql]).exited,
    ({ stdout }) => stdout === "0\n",
  );
}

async function saying(holdfast, fake, turn) {
  fake.on("Go", turn);
  await holdfast.api();
  const session = await holdfast.start("Go", { agent: "fake" });
  await session.settled();
  return session;
}

test("code, flags, quotes, Chinese and accents are found, before and after indexing", async ({
  holdfast,
  fake,
  sandbox,
}) => {
  await saying(holdfast, fake, (agent) => {
    agent.say(
      'Call foo.bar(1) with -v, on a 5" disk. 我们的数据库很快。 Un CAFÉ à Zürich, NEAR flakyCheckoutTest.',
      "a",
    );
    agent.say("Neither foo bar nor v nor 据 数 is that.", "b");
  });
  const searches = {
    "foo.bar(": ["foo.bar("],
    "-v": ["-v"],
    '"': ['"'],
    '5" disk': ['5" disk'],
    数据: ["数据"],
    数据库: ["数据库"],
    快: ["快"],
    cafe: ["CAFÉ"],
    "zu\u0308rich": ["Zürich"],
    checkout: ["Checkout"],
    NEAR: ["NEAR"],
    "zurich call": ["Zürich"],
    '"foo bar"': ["foo bar"],
    "foo*": [],
    "grams: ^a) OR": [],
    " ": [],
  };
  for (const ready of [() => {}, () => indexed(sandbox)]) {
    await ready();
    for (const [query, matches] of Object.entries(searches))
      expect(await found(holdfast, query), query).toEqual(matches);
  }
  expect(await holdfast.ok("search", "-v")).toMatch(/Go +assistant +Call foo\.bar\(1\) with -v/);
  expect((await holdfast.cli("search", "absent")).stderr).toContain("Nothing matches “absent”");
});

test("text that is still streaming is found, also across chunks, and so is a row that changes", async ({
  holdfast,
  fake,
  sandbox,
}) => {
  const end = gate();
  fake.on("Go", (agent) => {
    agent.tool("read", { title: "Read the draft", status: "in_progress" });
    agent.say("The marma");
    return end.pass();
  });
  await holdfast.api();
  const session = await holdfast.start("Go", { agent: "fake" });
  await session.says("marma");
  await indexed(sandbox);

  const agent = await fake.session();
  agent.say("lade is ready.");
  await session.says("ready");
  expect(await found(holdfast, "marmalade")).toEqual(["marmalade"]);
  const content = [{ type: "content", content: { type: "text", text: "quince" } }];
  agent.updateTool("read", { title: "Read the recipe", status: "completed", content });
  end.open();
  await session.settled();
  for (const ready of [() => {}, () => indexed(sandbox)]) {
    await ready();
    expect(await found(holdfast, "draft")).toEqual([]);
    for (const word of ["marmalade", "recipe", "quince"]) expect(await found(holdfast, word)).toEqual([word]);
  }
});

test("a deleted session is not found, and the one that takes its place is", async ({ holdfast, fake, sandbox }) => {
  const first = await saying(holdfast, fake, (agent) => agent.say("walrus"));
  await indexed(sandbox);
  await holdfast.ok("delete", first.id);
  await saying(holdfast, fake, (agent) => agent.say("penguin"));
  await indexed(sandbox);
  expect([await found(holdfast, "walrus"), await found(holdfast, "penguin")]).toEqual([[], ["penguin"]]);
});

test("what is said after a session was deleted in the middle of its work is found", async ({
  holdfast,
  fake,
  sandbox,
}) => {
  fake.on("Build", (agent) => (agent.say("Started."), agent.startTask("build", "Run the build")));
  await holdfast.api();
  const busy = await holdfast.start("Build", { agent: "fake" });
  await busy.holding();
  await indexed(sandbox);
  await holdfast.ok("delete", busy.id);

  await saying(holdfast, fake, (agent) => agent.say("penguin"));
  await indexed(sandbox);
  expect(await found(holdfast, "penguin")).toEqual(["penguin"]);
});

test("pages of matches follow each other, newest first, with none left out", async ({ holdfast, fake }) => {
  await saying(holdfast, fake, (agent) => {
    for (let number = 0; number < 1200; number++) agent.say(`otter ${number}`, `m${number}`);
  });
  const hits = await holdfast.json("search", "--limit", "5000", "otter");
  expect(hits.map(({ excerpt }) => Number(excerpt.after))).toEqual([...Array(1200).keys()].reverse());
  expect((await holdfast.cli("search", "otter")).stderr).toContain("There are older matches");
});

test("a command's early output is found while it runs and after, and Find counts it last", async ({
  holdfast,
  fake,
  sandbox,
}) => {
  const end = gate();
  fake.on("Go", async (agent) => {
    agent.command("build", "cargo build");
    agent.say("Building.");
    await end.pass();
    agent.exit("build", 1);
  });
  await holdfast.api();
  const session = await holdfast.start("Go", { agent: "fake" });
  await session.says("Building.");
  await indexed(sandbox);
  (await fake.session()).output("build", `error E0308 first\n${"compiling\n".repeat(100)}error E0425 last\n`);
  await until(async () => (await found(holdfast, "E0308")).length);

  end.open();
  await session.settled();
  await indexed(sandbox);
  expect(await holdfast.json("search", "E0308")).toMatchObject([{ role: "tool" }]);
  const { matches } = await session.call("find_in_session", { text: "error E0" });
  expect(matches.map(({ excerpt }) => excerpt.after.slice(0, 3))).toEqual(["425", "308"]);
});
