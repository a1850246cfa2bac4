import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { lastPrompt, longText, png, uploads } from "../conversation/files.ts";
import { expect, until } from "../harness/index.ts";
import { test } from "./desktop.ts";

const ATTACHMENTS = '[aria-label="Attachments"]';

async function inSession({ desktop, holdfast }) {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  const app = await desktop.launch();
  await app.click("Hello");
  await app.shows("Hello", '[aria-label="Transcript"]');
  await desktop.focus((await desktop.windows(1))[0]);
  await app.hasFocus();
  return { app, session };
}

test("a PNG and 5 MB of text on the real clipboard each become one attachment", async ({
  desktop,
  holdfast,
  sandbox,
  fake,
}) => {
  const { app } = await inSession({ desktop, holdfast });
  const paste = async (type: string, content: string | Buffer) => {
    await desktop.copy(type, sandbox.write(`${sandbox.tmp}/clipboard`, content));
    await desktop.tool("xdotool", "key", "ctrl+v");
  };
  await paste("image/png", png());
  await app.shows(".png", ATTACHMENTS);
  await until(() => app.evaluate((list) => document.querySelector(`${list} img`)?.naturalWidth === 48, ATTACHMENTS));
  await paste("UTF8_STRING", longText());
  await app.shows("5 MB", ATTACHMENTS);
  await paste("UTF8_STRING", "Look at these");
  await until(() => app.evaluate(() => document.querySelector("textarea").value === "Look at these"));
  expect(uploads(sandbox)).toHaveLength(2);

  await desktop.tool("xdotool", "key", "Return");
  const blocks = await until(
    () => lastPrompt(fake),
    (blocks) => blocks.length > 1,
  );
  expect(blocks).toMatchObject([
    { text: "Look at these" },
    { type: "image", mimeType: "image/png" },
    { name: "Pasted text.txt" },
  ]);
  expect(readFileSync(fileURLToPath(blocks[2].uri), "utf8") === longText()).toBe(true);
});

test("the window finds text in a fold, and exports through its own dialog", async ({
  desktop,
  holdfast,
  sandbox,
  fake,
}) => {
  fake.on("Hello", (agent) => (agent.think("A needle in a thought"), agent.say("Hi.")));
  const { app, session } = await inSession({ desktop, holdfast });
  await desktop.tool("xdotool", "key", "ctrl+f");
  await app.type("Find in the transcript", "needle");
  await app.shows("1 of 1");
  await until(() => app.evaluate(() => String([...(CSS.highlights.get("current-match") ?? [])]) === "needle"));

  await desktop.tool("xdotool", "key", "ctrl+k");
  await app.type("Search", "export mark");
  await desktop.tool("xdotool", "key", "Return");
  await desktop.focus((await desktop.windows(2))[1]);
  await desktop.tool("xdotool", "key", "alt+s");
  await until(() => sandbox.has("Hello.md") && sandbox.read("Hello.md"));
  expect(sandbox.read("Hello.md")).toBe(await holdfast.ok("export", session.id));
});
