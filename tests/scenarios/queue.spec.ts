import { expect, gate, kill, outcomes, test, textsOf } from "./stories.ts";

const queued = async (session) => (await session.state()).queue.items;
const edit = (session, edit) => session.call("edit_queue", { edit });
const prompts = (fake) => fake.calls("session/prompt").map(({ prompt }) => prompt[0].text);

async function busy({ holdfast, fake }, ...messages) {
  const end = gate();
  fake.on("Work", () => end.pass());
  const session = await holdfast.start("Work", { agent: "fake" });
  await end.reached();
  for (const text of messages) await session.send(text);
  return { session, end };
}

test("three queued messages, one edited, survive kill -9 of the host and are each sent once", async ({
  holdfast,
  model,
}) => {
  model.on("Write the parser", ["Writing", gate()]);
  model.on("Then add", "Added.");
  const session = await holdfast.start("Write the parser");
  await session.says("Writing");
  for (const what of ["tests", "dcos", "a benchmark"])
    await holdfast.ok("send", "--detach", session.id, `Then add ${what}`);
  await edit(session, { type: "rewrite", id: (await queued(session))[1].id, text: "Then add docs" });
  const wanted = ["Then add tests", "Then add docs", "Then add a benchmark"];

  await holdfast.killHost();
  const recovered = await session.show();
  expect(recovered.queue.map(({ text }) => text)).toEqual(wanted);
  expect(recovered.session.completionReason).toBe("crashed");
  expect((await session.state()).queue.paused).toBe(true);

  await edit(session, { type: "resume" });
  const shown = await session.until(({ session, queue }) => session.status === "completed" && !queue.length);
  expect(textsOf(shown, "user")).toEqual(["Write the parser", ...wanted]);
  expect(outcomes(shown)).toEqual(["failed", "completed", "completed", "completed"]);
  expect(model.heard().match(/Then add [\w ]+/g)).toEqual(wanted);
});

test("the queue is reordered and trimmed, reads the same in every view, and drains in order", async ({
  holdfast,
  fake,
}) => {
  const { session, end } = await busy({ holdfast, fake }, "One", "Two", "Three");
  const view = await session.view();
  const [one, two, three] = await queued(session);
  await edit(session, { type: "move", id: three.id, before: one.id });
  await edit(session, { type: "remove", id: two.id });
  await expect.poll(() => view.state.queue.items).toEqual([three, one]);

  end.open();
  expect((await session.settled()).queue).toEqual([]);
  expect(prompts(fake)).toEqual(["Work", "Three", "One"]);
});

test("a Stop pauses the queue and keeps it, until the user resumes it", async ({ holdfast, fake }) => {
  const { session } = await busy({ holdfast, fake }, "One", "Two");
  await holdfast.ok("stop", session.id);
  expect(await session.settled()).toMatchObject({ queue: [{ text: "One" }, { text: "Two" }] });

  await holdfast.ok("send", session.id, "Something else first");
  expect((await session.state()).queue).toMatchObject({ paused: true, items: [{ text: "One" }, { text: "Two" }] });

  await edit(session, { type: "resume" });
  await expect.poll(() => prompts(fake)).toEqual(["Work", "Something else first", "One", "Two"]);
});

test("a Stop that the turn's own end overtakes still does not start the next message", async ({ holdfast, fake }) => {
  const { session, end } = await busy({ holdfast, fake }, "One");
  fake.handle("session/cancel", () => end.open());
  await session.stop("reply");

  const shown = await session.settled();
  expect(shown).toMatchObject({ session: { completionReason: "turn_complete" }, queue: [{ text: "One" }] });
  expect(prompts(fake)).toEqual(["Work"]);
});

test.describe("a message for after the background work", () => {
  const ways = {
    "goes when the hold ends": { end: ({ agent }) => agent.endTask("build"), sent: true },
    "goes when the cap ends the hold": {
      end: ({ session }) => session.call("update_session", { capMs: 1 }),
      sent: true,
    },
    "stays when the user stops waiting": { end: ({ session }) => session.stop("waiting"), sent: false },
  };
  for (const [title, { end, sent }] of Object.entries(ways)) {
    test(title, async ({ fakeHold, holdfast, fake }) => {
      const { session, agent } = await fakeHold();
      await holdfast.ok("send", "--after-background", "--detach", session.id, "Now deploy");
      expect(await session.show()).toMatchObject({ hold: { holding: true }, queue: [{ text: "Now deploy" }] });

      await end({ session, agent });
      expect((await session.settled()).queue).toHaveLength(sent ? 0 : 1);
      expect(prompts(fake).includes("Now deploy")).toBe(sent);
    });
  }
});

test.describe("a session that is queued behind another", () => {
  const behind = (holdfast, ahead) => holdfast.start("Then this", { agent: "fake", args: ["--after", ahead.id] });

  const endings = {
    crashes: async (_ahead, fake) => kill((await fake.session()).process.pid),
    "is deleted": (ahead) => ahead.call("delete_session"),
  };
  for (const [ending, end] of Object.entries(endings)) {
    test(`starts when that one ${ending}`, async ({ holdfast, fake }) => {
      const { session: ahead } = await busy({ holdfast, fake });
      const session = await behind(holdfast, ahead);
      expect([(await session.show()).session.status, prompts(fake)]).toEqual(["queued", ["Work"]]);

      await end(ahead, fake);
      await session.says("OK.");
    });
  }

  test("is cancelled in the store by a Stop, with no agent, and keeps its message", async ({ holdfast, fake }) => {
    const { session: ahead, end } = await busy({ holdfast, fake });
    const session = await behind(holdfast, ahead);
    await session.stop();
    expect((await session.show()).session.status).toBe("cancelled");

    end.open();
    await ahead.settled();
    await holdfast.stopHost();
    expect(await session.show()).toMatchObject({ session: { status: "cancelled" }, queue: [{ text: "Then this" }] });
    expect(prompts(fake)).toEqual(["Work"]);
  });
});
