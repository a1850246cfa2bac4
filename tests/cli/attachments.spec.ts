import { readdirSync, utimesSync } from "node:fs";
import { lastPrompt, png, uploads } from "../conversation/files.ts";
import { expect, gate, test } from "../harness/index.ts";

test("an attached image reaches the real Claude's model", async ({ holdfast, sandbox, model }) => {
  sandbox.write("shot.png", png());
  model.on("What is this", "A teal square.");
  expect(await holdfast.ok("run", "--agent", "claude", "--attach", "shot.png", "What is this")).toContain("teal");
  expect(JSON.stringify(model.requests)).toContain(png().toString("base64"));
});

test("a file is typed by its content, and one over the limit is refused with its size", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  sandbox.write("really-a-png.jpg", png());
  sandbox.write("big.log", Buffer.alloc(20_000_001));
  const session = await holdfast.start("Look", { agent: "fake", args: ["--attach", "really-a-png.jpg"] });
  await session.settled();
  expect(lastPrompt(fake)[1]).toMatchObject({ type: "image", mimeType: "image/png" });

  const refused = await holdfast.cli(
    "send",
    "--attach",
    "really-a-png.jpg",
    "--attach",
    "big.log",
    session.id,
    "And this",
  );
  expect(refused.status).toBe(1);
  expect(refused.stderr).toContain("“big.log” is 20.1 MB, and the limit is 20 MB");
  const data = Buffer.alloc(20_000_001).toString("base64");
  await expect(session.call("upload_attachment", { name: "big", data })).rejects.toMatchObject({ code: "too_large" });
  expect(uploads(sandbox)).toEqual(["really-a-png.jpg"]);
});

test("an attachment that is not a real upload is refused", async ({ holdfast, sandbox, fake }) => {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  const note = sandbox.write("note.txt", "mine");
  const real = await session.call("upload_attachment", { name: "../a/b.txt", data: btoa("text") });
  expect(uploads(sandbox)).toEqual([".._a_b.txt"]);

  const wrongs = [
    { name: "../../../project/note.txt" },
    { name: note },
    { id: sandbox.project, name: "note.txt" },
    { id: crypto.randomUUID() },
    { size: 1 },
  ];
  for (const wrong of wrongs) {
    const message = { id: crypto.randomUUID(), text: "Read it", attachments: [{ ...real, ...wrong }] };
    const refused = { code: "invalid", message: expect.stringContaining("is not among the uploads") };
    await expect(session.call("send_message", { message, delivery: "now" })).rejects.toMatchObject(refused);
    const create = { cwd: sandbox.project, agent: { type: "known", id: "fake" }, message, options: {} };
    await expect((await holdfast.api()).call("create_session", create)).rejects.toMatchObject(refused);
    if (!wrong.size)
      await expect(session.call("read_attachment", { ...real, ...wrong })).rejects.toMatchObject(refused);
  }
  expect(fake.calls("session/prompt")).toHaveLength(1);
});

test("uploads stay while a transcript, a queue or a draft refers to them, and no longer", async ({
  holdfast,
  sandbox,
  fake,
}) => {
  const end = gate();
  fake.on("Work", () => end.pass());
  for (const name of ["sent", "queued"]) sandbox.write(name, name);
  const session = await holdfast.start("Work", { agent: "fake", args: ["--attach", "sent"] });
  await end.reached();
  await holdfast.ok("send", "--detach", "--attach", "queued", session.id, "Later");
  const drafted = await session.call("upload_attachment", { name: "drafted", data: "" });
  await session.call("save_draft", { draft: { text: "", attachments: [drafted] } });
  await session.call("upload_attachment", { name: "forgotten", data: "" });

  await holdfast.killHost();
  for (const id of readdirSync(`${sandbox.data}/attachments`)) utimesSync(`${sandbox.data}/attachments/${id}`, 0, 0);
  await holdfast.api();
  await expect.poll(() => readdirSync(`${sandbox.data}/attachments`).length).toBe(3);
  expect(uploads(sandbox).sort()).toEqual(["drafted", "queued", "sent"]);
  await holdfast.ok("delete", session.id);
  expect(uploads(sandbox)).toEqual([]);
});

test("a fork of the real Claude remembers the conversation, and keeps its uploads", async ({
  holdfast,
  sandbox,
  model,
}) => {
  sandbox.write("shot.png", png());
  model.on("The word is quince", "Noted.");
  model.on("Which word", "That one.");
  const source = await holdfast.start("The word is quince", { args: ["--attach", "shot.png"] });
  await source.settled();
  const fork = holdfast.session((await holdfast.ok("fork", source.id)).trim());
  await holdfast.ok("send", fork.id, "Which word");

  expect(JSON.stringify(model.requests.at(-1))).toMatch(/The word is quince.*Which word/);
  expect((await source.show()).turns).toHaveLength(1);
  await holdfast.ok("delete", source.id);
  expect(uploads(sandbox)).toEqual(["shot.png"]);
  expect((await holdfast.json("search", "quince")).map(({ sessionId }) => sessionId)).toEqual([fork.id]);
  await holdfast.ok("delete", fork.id);
  expect(uploads(sandbox)).toEqual([]);
});
