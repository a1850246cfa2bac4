import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { sql } from "./database.ts";
import { commandLine, expect, gate, test, textsOf, until } from "./stories.ts";

/** A data folder with one finished session, and no host. */
async function withHistory(holdfast, args: string[] = []) {
  const session = await holdfast.start("Remember this", { agent: "fake", args });
  await session.settled();
  await holdfast.stopHost();
  return { session, file: `${holdfast.sandbox.data}/holdfast.db` };
}

test("a database from a newer version is refused, and left as it is", async ({ holdfast, sandbox, fake: _fake }) => {
  const { file } = await withHistory(holdfast);
  await sql(sandbox, "INSERT INTO _sqlx_migrations VALUES (9999, 'to come', CURRENT_TIMESTAMP, 1, x'00', 0)");
  const before = readFileSync(file);

  expect(await holdfast.cli("list")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/newer Holdfast.*Update/s),
  });
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("another program's database is refused, and left as it is", async ({ holdfast, sandbox }) => {
  mkdirSync(sandbox.data, { recursive: true });
  await sql(sandbox, "CREATE TABLE recipes (name)");
  const before = readFileSync(`${sandbox.data}/holdfast.db`);

  expect((await holdfast.cli("list")).stderr).toContain("some other program's database");
  expect(readFileSync(`${sandbox.data}/holdfast.db`).equals(before)).toBe(true);
});

test("a deleted session's words leave the disk, and its space is given back", async ({ holdfast, sandbox, fake }) => {
  const more = gate();
  fake.on("Tell me", async (agent) => {
    agent.say("The password is ", "streamed");
    await more.pass();
    agent.say("swordfish.", "streamed");
    for (let step = 0; step < 1200; step++) agent.say("A swordfish. ".repeat(150), `step-${step}`);
  });
  const secret = await holdfast.start("Tell me", { agent: "fake" });
  await secret.says("The password");
  more.open();
  await secret.settled();
  const { session: other, file } = await withHistory(holdfast);
  const before = readFileSync(file);
  expect(before.includes("swordfish")).toBe(true);

  const indexed = "SELECT reached = (SELECT max(id) FROM session_messages) AND NOT untidy FROM search_progress";
  const indexAtRest = () =>
    until(async () => (await sql(sandbox, `${indexed} WHERE NOT EXISTS (SELECT 1 FROM search_stale)`)) === "1");
  await holdfast.api();
  await indexAtRest();
  await holdfast.ok("delete", secret.id);
  await indexAtRest();
  await holdfast.stopHost();
  expect(readFileSync(file).includes("swordfish")).toBe(false);
  expect(await sql(sandbox, "SELECT sum(length(block)) < 2000 FROM search_index_data")).toBe("1");
  expect(readFileSync(file).length).toBeLessThan(before.length / 4);
  expect(await sql(sandbox, "PRAGMA integrity_check")).toBe("ok");
  expect(textsOf(await other.show(), "user")).toEqual(["Remember this"]);
});

test("a deletion that a crash cut short is finished by the next host", async ({ holdfast, sandbox, fake: _fake }) => {
  await withHistory(holdfast, ["--attach", sandbox.write("notes.txt", "Private")]);
  const left = () => ["attachments", "logs/frames"].flatMap((folder) => readdirSync(`${sandbox.data}/${folder}`));
  expect(left()).toHaveLength(2);
  await sql(sandbox, "UPDATE sessions SET deleted = true");

  expect(await holdfast.json("list")).toEqual([]);
  expect(await sql(sandbox, "SELECT count(*) FROM session_messages")).toBe("0");
  expect(left()).toEqual([]);
});

test("a deleted session is erased although its uploads cannot be", async ({ holdfast, sandbox, fake: _fake }) => {
  const { session } = await withHistory(holdfast);
  sandbox.write(`${sandbox.data}/attachments`, "Not a folder");

  await holdfast.ok("delete", session.id);
  expect(await sql(sandbox, "SELECT count(*) FROM session_messages")).toBe("0");
});

test("large rows come a few to a page, and reading and searching miss none", async ({ holdfast, fake }) => {
  const names = ["one", "two", "three", "four", "five"];
  fake.on("Write", (agent) => names.forEach((name) => agent.say(`Chapter ${name} ${"-".repeat(2 << 20)}`, name)));
  const session = await holdfast.start("Write", { agent: "fake" });
  await until(async () => (await session.state()).session.status === "completed");
  const chapters = (rows) => rows.flatMap(({ text }) => /^Chapter (\w+)/.exec(text)?.[1] ?? []);

  expect(chapters((await session.page({})).rows)).toEqual(["four", "five"]);
  expect(chapters(await session.rows())).toEqual(names);
  expect((await session.call("find_in_session", { text: "chapter" })).matches).toHaveLength(5);
});

const damages = {
  "cut short": (bytes: Buffer) => bytes.subarray(0, 3 * 4096 + 100),
  "overwritten after its first page": (bytes: Buffer) => bytes.fill(0x5a, 4096),
};
for (const [kind, damage] of Object.entries(damages)) {
  test(`a database that is ${kind} is named with a next step, and left as it is`, async ({ holdfast, fake: _fake }) => {
    const { file } = await withHistory(holdfast);
    const damaged = damage(readFileSync(file));
    writeFileSync(file, damaged);

    const { status, stderr } = await holdfast.cli("list");
    expect(status).toBe(1);
    expect(stderr).toContain(file);
    expect(stderr).toMatch(/move|restore|backup/i);
    expect(readFileSync(file).equals(damaged)).toBe(true);
  });
}

test("a read-only data folder is named, and works again once mended", async ({ holdfast, sandbox, fake: _fake }) => {
  const { session, file } = await withHistory(holdfast);
  chmodSync(file, 0o400);
  chmodSync(sandbox.data, 0o500);
  // Root writes whatever the mode says, unless it gives that power up.
  const asUser =
    process.getuid!() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : ["env"];
  const { status, stderr } = await sandbox.spawn(asUser[0], [
    ...asUser.slice(1),
    holdfast.program,
    "send",
    session.id,
    "More",
  ]).exited;
  chmodSync(sandbox.data, 0o700);
  chmodSync(file, 0o600);

  expect(status).toBe(1);
  expect(stderr).toContain(sandbox.data);
  expect(textsOf(await session.show(), "user")).toEqual(["Remember this"]);
});

test.describe("a disk that takes no more", () => {
  /** A limit on the size of the host's files stands in for it, as that needs no rights. */
  async function hostOnSmallDisk({ holdfast, sandbox }) {
    sandbox.settings({ debug: { frame_log: false } });
    // The host inherits this from whichever command starts it, and so gets an error in place of the signal.
    const script = `#!/bin/sh\ntrap '' XFSZ\nexec ${commandLine(holdfast.program)} "$@"\n`;
    holdfast.program = sandbox.write("../holdfast", script, 0o755);
    const { hostPid } = await holdfast.api();
    const limit = async (size: string) => {
      const { stderr } = await sandbox.spawn("prlimit", [`--pid=${hostPid}`, `--fsize=${size}:`]).exited;
      expect(stderr).toBe("");
    };
    return { fill: () => limit("1"), free: () => limit("unlimited") };
  }

  test("refuses a message that it cannot keep, and takes it once there is room", async ({
    holdfast,
    sandbox,
    fake,
  }) => {
    const disk = await hostOnSmallDisk({ holdfast, sandbox });
    const session = await holdfast.start("Remember this", { agent: "fake" });
    await session.settled();

    await disk.fill();
    await expect(session.send("And this")).rejects.toMatchObject({
      code: "storage",
      message: expect.stringMatching(/disk/),
    });
    expect(fake.calls("session/prompt")).toHaveLength(1);

    await disk.free();
    await expect(() => session.show()).toPass({ timeout: 30_000 });
    await holdfast.ok("send", session.id, "And this");
    expect(textsOf(await session.show(), "user")).toEqual(["Remember this", "And this"]);
    expect(await sql(sandbox, "PRAGMA integrity_check")).toBe("ok");
  });

  test("mid-reply is told to the watcher, and leaves nothing reading running", async ({ holdfast, sandbox, fake }) => {
    const disk = await hostOnSmallDisk({ holdfast, sandbox });
    const midway = gate();
    fake.on("Write it", async (agent) => {
      agent.say("The first half.");
      await midway.pass();
      agent.say(" The second half.");
    });
    const session = await holdfast.start("Write it", { agent: "fake" });
    const watch = holdfast.spawn(["watch", session.id]);
    await watch.prints("The first half.");

    await disk.fill();
    midway.open();
    await watch.prints(/disk/);

    await disk.free();
    await expect(() => session.show()).toPass({ timeout: 30_000 });
    expect(textsOf(await session.settled(), "assistant")[0]).toContain("The first half.");
    expect(await holdfast.ok("send", session.id, "Go on")).toContain("OK.");
    expect(await sql(sandbox, "PRAGMA integrity_check")).toBe("ok");
  });
});
