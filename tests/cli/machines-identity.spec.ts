import { expect, until } from "../harness/index.ts";
import { copied, startOn, test } from "../machines/index.ts";

const said = (rows) => rows.filter(({ body }) => ["user", "assistant"].includes(body.type)).map(({ text }) => text);
const shows = (view, machine: string, words: string[]) =>
  view.until(({ state: { session }, rows }) => {
    return session.remote.machine === machine && session.remote.state === "live" && `${said(rows)}` === `${words}`;
  });
const OLDER = { helper: null, at: { type: "before", row: 1000 }, limit: 50, openFolds: null };

/** The rows that a view was given from the latest snapshot of this session on. */
function givenSince(view, isIt) {
  const start = view.events.findIndex((event) => event.type === "session-snapshot" && isIt(event.state.session));
  return JSON.stringify(view.events.slice(start));
}

test("a session recreated under its id shows the new rows, and nothing late of the old", async ({
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Old", (agent) => {
    agent.update("available_commands_update", { availableCommands: [{ name: "old-command", description: "" }] });
    agent.say("Old answer");
  });
  const session = await startOn(holdfast, server, "Old question");
  const { createdAt } = (await session.settled()).session;
  await copied(holdfast, "Old answer");
  const client = await holdfast.connect();
  const view = await client.subscribe({ type: "session", sessionId: session.id, helper: null });
  await shows(view, "gpu", ["Old question", "Old answer"]);
  expect(view.state.agent.commands).toHaveLength(1);
  server.holdBack("load_rows");
  const loading = client.call("load_rows", { subscription: view.id, query: OLDER });
  await until(() => server.asked("load_rows").length);

  await server.shutDown();
  await session.send("Meant for the old one");
  server.takeDatabase();
  const successor = await server.holdfast.start("New question", { agent: "fake" });
  await successor.settled();
  await server.shutDown();
  server.renameSession(successor.id, session.id);
  server.forgetTraffic();
  await machines.bringBack(server);

  await shows(view, "gpu", ["New question", "OK."]);
  await loading;
  expect(givenSince(view, (listed) => listed.createdAt !== createdAt)).not.toMatch(
    /Old question|Old answer|old-command/,
  );
  const first = view.events.find((event) => (event.state ?? event).session?.createdAt > createdAt);
  expect(first.type, "the new session is never drawn over the old rows").toBe("session-snapshot");
  expect(view.state.queue).toMatchObject({ paused: true, items: [{ text: "Meant for the old one" }] });
  expect(server.attaches()).toBe(1);
  await copied(holdfast, "New question");
  expect(await holdfast.ok("search", "--json", "Old answer").catch(String)).not.toContain(session.id);

  await session.call("update_session", { title: "Renamed" });
  await session.call("edit_queue", { edit: { type: "resume" } });
  await shows(view, "gpu", ["New question", "OK.", "Meant for the old one", "OK."]);
  expect(server.attaches(), "a change of status reads nothing again").toBe(1);
});

test("a view follows a session to another machine, and back after it changed there", async ({ holdfast, machines }) => {
  const [first, second] = [await machines.add("first"), await machines.add("second")];
  const session = await startOn(holdfast, first, "One");
  await session.settled();
  const view = await session.view();
  await shows(view, "first", ["One", "OK."]);
  async function move(from, to) {
    await Promise.all([from.shutDown(), to.shutDown()]);
    to.putDatabase(from.takeDatabase());
    to.forgetTraffic();
    await machines.bringBack(from);
    await machines.bringBack(to);
  }

  await move(first, second);
  await shows(view, "second", ["One", "OK."]);
  await session.send("Two");
  await shows(view, "second", ["One", "OK.", "Two", "OK."]);
  await session.settled();
  expect(second.attaches()).toBe(1);

  await move(second, first);
  await shows(view, "first", ["One", "OK.", "Two", "OK."]);
  expect(first.attaches()).toBe(1);
  expect(view.eventsOf("session-snapshot").filter(({ page }) => page.rows.length === 0)).toEqual([]);
  expect(await holdfast.json("list")).toHaveLength(1);
});

test("a page that the earlier machine gives after the move lands on nothing", async ({ holdfast, machines }) => {
  const [first, second] = [await machines.add("first"), await machines.add("second")];
  const session = await startOn(holdfast, first, "One");
  await session.settled();
  await Promise.all([first.shutDown(), second.shutDown()]);
  const database = first.takeDatabase();
  for (const server of [first, second]) server.putDatabase(database);
  const there = second.holdfast.session(session.id);
  await there.send("Two");
  await there.until(({ turns }) => turns[1]?.outcome === "completed");

  await machines.bringBack(first);
  const client = await holdfast.connect();
  const view = await client.subscribe({ type: "session", sessionId: session.id, helper: null });
  await shows(view, "first", ["One", "OK."]);
  first.freeze("answers");
  const loading = client.call("load_rows", { subscription: view.id, query: OLDER });
  const reading = session.page({}).catch((error) => error.code);
  await until(() => first.asked("load_rows").length && first.asked("read_rows").length);

  await machines.bringBack(second);
  await shows(view, "second", ["One", "OK.", "Two", "OK."]);
  first.plug();
  await loading;
  expect(await reading).toBe("conflict");
  // An answer that comes after the late ones shows that they have been heard.
  await client.call("on_machine", { machine: "first", request: { method: "get_host_status", params: {} } });
  expect(view.eventsOf("rows-page")).toEqual([]);
  expect(view.state.session.remote?.machine).toBe("second");
});

test("a database that was put back and has grown again gives a new copy", async ({ holdfast, machines }) => {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "One");
  await session.settled();
  await server.shutDown();
  const backup = server.takeDatabase();
  server.putDatabase(backup);
  await machines.bringBack(server);
  await holdfast.ok("send", session.id, "Forgotten");
  await copied(holdfast, "Forgotten");

  await server.shutDown();
  server.putDatabase(backup);
  for (const prompt of ["Instead", "Further"]) await server.holdfast.ok("send", session.id, prompt);
  await machines.bringBack(server);
  await copied(holdfast, "Further");
  server.cut();
  await machines.link("gpu", "down");
  expect(said(await session.rows())).toEqual(["One", "OK.", "Instead", "OK.", "Further", "OK."]);
});

test("the copy of a session that its machine has lost stays, read-only, until it is deleted", async ({
  holdfast,
  machines,
}) => {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "Remember this");
  await session.settled();
  await copied(holdfast, "OK");
  await server.shutDown();
  server.takeDatabase();
  await machines.bringBack(server);
  await holdfast.stopHost();

  expect(await holdfast.ok("show", session.id)).toMatch(/gpu no longer has this session[^]*Remember this/);
  expect((await holdfast.cli("send", session.id, "More")).stderr).toContain("can be read or deleted, but not changed");
  await holdfast.ok("delete", session.id);
  expect(await holdfast.json("list")).toEqual([]);
});

test("removing a machine leaves its sessions there, and their copies unless told otherwise", async ({
  holdfast,
  machines,
}) => {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "Hello");
  await session.settled();
  await copied(holdfast, "OK");
  await holdfast.ok("machines", "remove", "gpu");
  expect((await session.says("OK.")).session.remote.state).toBe("lost");

  await holdfast.ok("machines", "add", "renamed", "gpu");
  expect((await session.show()).session.remote).toMatchObject({ machine: "renamed", state: "live" });
  await holdfast.ok("machines", "remove", "renamed", "--delete-copies");
  expect(await holdfast.json("list")).toEqual([]);
  expect(await server.holdfast.json("list")).toHaveLength(1);
});

test("another machine cannot claim one of our sessions, or an id that is a path", async ({ holdfast, machines }) => {
  const ours = await holdfast.start("Ours", { agent: "fake" });
  await ours.settled();
  const server = await machines.prepare("gpu");
  const theirs = [];
  for (const id of [ours.id, "../escape"]) theirs.push([await server.holdfast.start("Theirs", { agent: "fake" }), id]);
  for (const [session] of theirs) await session.settled();
  await server.shutDown();
  for (const [session, id] of theirs) server.renameSession(session.id, id);
  server.plug();
  await holdfast.ok("machines", "add", "gpu", "gpu");

  expect((await holdfast.json("list")).map(({ title, remote }) => [title, remote])).toEqual([["Ours", undefined]]);
  expect(said(await ours.rows())).toEqual(["Ours", "OK."]);
});

test("a session that its machine cannot read is drawn from the copy, and not asked for again and again", async ({
  holdfast,
  machines,
}) => {
  const server = await machines.add("gpu");
  const broken = await startOn(holdfast, server, "Hello");
  await broken.settled();
  await copied(holdfast, "OK");
  await server.shutDown();
  server.sql("UPDATE sessions SET record = 'damaged'");
  await machines.bringBack(server);
  server.forgetTraffic();

  const view = await broken.view();
  await view.until(({ state }) => state.session.remote?.cause.includes("could not read this session"));
  expect(said(view.rows)).toEqual(["Hello", "OK."]);
  await holdfast.ok("run", "--on", "gpu", "--agent", "fake", "Another session changes the list");
  expect(server.attaches(broken.id)).toBe(1);
});
