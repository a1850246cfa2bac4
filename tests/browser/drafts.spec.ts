import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { lastPrompt, longText, png, uploads } from "../conversation/files.ts";
import { expect, test, until } from "../harness/index.ts";
import { button, expectAccessible, faultsOf, messageBox, open, send, transcript } from "./view.ts";

const chips = (page) => page.getByRole("list", { name: "Attachments" }).getByRole("listitem");
const options = (page) => page.getByRole("listbox").getByRole("option");

async function ready(page, holdfast) {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  await open(page, holdfast, session);
  return session;
}

async function pick(page, name: string, buffer: Buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
}

test("@ offers the project's files fuzzily, without ignored ones, and sends those still named", async ({
  page,
  holdfast,
  sandbox,
  fake,
}) => {
  for (const path of ["src/cart/checkout.rs", "src/cart/total.rs", "target/checkout.rs", "docs/read me.md"])
    sandbox.write(path, "");
  sandbox.write(".gitignore", "target/\n");
  await ready(page, holdfast);
  await page.keyboard.type("Mail a@b about @chkout");
  await expect(options(page)).toHaveText([/checkout\.rs\s*src\/cart\//]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(messageBox(page)).toHaveValue("Mail a@b about @src/cart/checkout.rs ");

  sandbox.write("just-made.txt", "");
  await page.keyboard.type("@justmade");
  await options(page).filter({ hasText: "just-made.txt" }).click();
  await page.keyboard.type("@src");
  await expect(options(page).first()).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(options(page)).toHaveCount(0);

  await send(page, "Read @src/cart/checkout.rs.");
  const link = { type: "resource_link", uri: `file://${sandbox.project}/src/cart/checkout.rs` };
  await expect.poll(() => lastPrompt(fake)).toMatchObject([{ text: "Read @src/cart/checkout.rs." }, link]);
});

test("the project is listed anew once for an @, and not for each of its letters", async ({
  page,
  holdfast,
  sandbox,
  fake,
}) => {
  fake.on("Hello", (agent) => agent.say("Hi."));
  sandbox.write("checkout.rs", "");
  const rescans: unknown[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => payload.includes('"rescan":true') && rescans.push(payload)),
  );
  await ready(page, holdfast);
  for (const letter of "@check") {
    await page.keyboard.type(letter);
    await expect(options(page)).toHaveText([/checkout\.rs/]);
  }
  await until(() => rescans.length);
  expect(rescans).toHaveLength(1);
});

test("/ offers the agent's commands", async ({ page, holdfast, fake }) => {
  const availableCommands = [
    { name: "compact", description: "Shorten the history" },
    { name: "review", description: "Review a change", input: { hint: "[branch]" } },
  ];
  fake.on("Hello", (agent) => agent.update("available_commands_update", { availableCommands }));
  await ready(page, holdfast);
  await page.keyboard.type("/");
  await expect(options(page)).toHaveText([/\/compact\s*Shorten/, /\/review \[branch\]/]);
  for (const key of ["ArrowDown", "Tab"]) await page.keyboard.press(key);
  await expect(messageBox(page)).toHaveValue("/review ");
  await send(page, "/compact");
  await expect.poll(() => lastPrompt(fake)).toMatchObject([{ text: "/compact" }]);
});

test("files are picked, dropped and pasted, previewed, removed and sent", async ({ page, holdfast, sandbox, fake }) => {
  const faults = faultsOf(page);
  await ready(page, holdfast);
  await pick(page, "shot.png", png());
  await expect(button(page, "Remove shot.png")).toBeVisible();
  for (const [type, name] of [
    ["drop", "dropped.txt"],
    ["paste", "pasted.txt"],
  ]) {
    await messageBox(page).evaluate(
      (box, [type, name]) => {
        const data = new DataTransfer();
        data.items.add(new File([`Inside ${name}`], name));
        const init = { dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true };
        box.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, init));
      },
      [type, name],
    );
    await expect(button(page, `Remove ${name}`)).toBeVisible();
  }
  await expect(chips(page).locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expectAccessible(page);
  await page.getByRole("button", { name: /^dropped.txt/ }).click();
  await expect(page.getByRole("dialog")).toContainText("Inside dropped.txt");
  await page.keyboard.press("Escape");
  await button(page, "Remove dropped.txt").click();

  await page.keyboard.press("Enter");
  await expect
    .poll(() => lastPrompt(fake))
    .toMatchObject([{ type: "image", data: png().toString("base64") }, { name: "pasted.txt" }]);
  await expect(chips(page)).toHaveCount(0);
  await expect(transcript(page).locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expect.poll(() => uploads(sandbox).sort()).toEqual(["pasted.txt", "shot.png"]);
  expect(faults).toEqual([]);
});

test("a 5 MB paste is kept whole, and a file over the limit is refused with its size", async ({
  page,
  context,
  holdfast,
  fake,
}) => {
  await context.grantPermissions(["clipboard-write", "clipboard-read"]);
  await ready(page, holdfast);
  await page.evaluate((text) => navigator.clipboard.writeText(text), longText());
  await page.keyboard.type("See the log");
  await page.keyboard.press("Control+v");
  await expect(chips(page)).toHaveText([/Pasted text.txt 5 MB/]);
  await pick(page, "core.dump", Buffer.alloc(23_400_000));
  await expect(page.getByRole("alert")).toContainText("“core.dump” is 23.4 MB, and the limit is 20 MB");

  await page.keyboard.press("Enter");
  const [{ text }, { uri }] = await until(
    () => lastPrompt(fake),
    (blocks) => blocks.length === 2,
  );
  expect(text).toBe("See the log");
  expect(readFileSync(fileURLToPath(uri), "utf8") === longText()).toBe(true);
});

test("each session's draft, and the new one's, survives a restart with its attachments", async ({
  page,
  holdfast,
  sandbox,
  fake,
}) => {
  const session = await ready(page, holdfast);
  await page.keyboard.type("Half a thought");
  await pick(page, "shot.png", png());
  await expect(button(page, "Remove shot.png")).toBeVisible();
  await button(page, "New session").click();
  await expect(messageBox(page)).toHaveValue("");
  await messageBox(page).fill("A new idea");
  await pick(page, "idea.png", png());
  await until(async () => (await (await holdfast.api()).call("get_draft")).attachments.length);

  await page.goto("about:blank");
  await holdfast.killHost();
  const { origin } = await open(page, holdfast);
  await expect(messageBox(page)).toHaveValue("A new idea");
  await page.getByRole("textbox", { name: "Folder" }).fill(sandbox.project);
  await page.getByRole("radiogroup", { name: "Agent" }).getByText("Fake").click();
  await button(page, "Start").click();
  await expect.poll(() => lastPrompt(fake)).toMatchObject([{ text: "A new idea" }, { type: "image" }]);
  await expect(transcript(page)).toBeVisible();
  await expect.poll(async () => (await holdfast.api()).call("get_draft")).toEqual({ text: "", attachments: [] });

  await page.goto(`${origin}/#/session/${session.id}`);
  await expect(messageBox(page)).toHaveValue("Half a thought");
  await expect(chips(page)).toHaveText([/shot.png/]);
});

test("the arrow keys recall earlier prompts, and never replace new text", async ({ page, holdfast, fake }) => {
  const session = await ready(page, holdfast);
  await send(page, "Second");
  await until(() => fake.calls("session/prompt").length === 2);
  await session.settled();
  for (const [key, text] of [
    ["Up", "Second"],
    ["Up", "Hello"],
    ["Down", "Second"],
    ["Down", ""],
    ["Up", "Second"],
  ]) {
    await page.keyboard.press(`Arrow${key}`);
    await expect(messageBox(page)).toHaveValue(text);
  }
  await page.keyboard.type("!");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("¡");
  await expect(messageBox(page)).toHaveValue("¡Second!");
});
