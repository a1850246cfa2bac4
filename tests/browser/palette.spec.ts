import { readFileSync } from "node:fs";
import { expect, gate, test } from "../harness/index.ts";
import { button, cable, choose, expectAccessible, faultsOf, messageBox, open, send, transcript } from "./view.ts";

const title = (page) => page.getByRole("heading", { level: 1 });

async function run(page, words: string) {
  await page.keyboard.press("Control+k");
  await page.keyboard.type(words);
  await page.keyboard.press("Enter");
}

async function settled(holdfast, prompt: string) {
  const session = await holdfast.start(prompt, { agent: "fake", permissions: "ask" });
  await session.settled();
  return session;
}

test("a palette that opens before the sessions have come still lists them", async ({ page, holdfast, fake }) => {
  fake.on("Fix", (agent) => agent.say("Done."));
  await settled(holdfast, "Fix the page");
  const line = await cable(page);
  line.held = [];
  await open(page, holdfast);
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("option", { name: "Settings" })).toBeVisible();
  line.release();
  await expect(page.getByRole("option", { name: "Fix the page" })).toBeVisible();
});

test("sessions and commands are reached by keyboard alone", async ({ page, holdfast, fake }) => {
  const faults = faultsOf(page);
  fake.on("Fix", (agent) => agent.say("Call foo.bar(1) on the 数据库."));
  await settled(holdfast, "Fix the café page");
  await settled(holdfast, "Add order export");
  await open(page, holdfast);

  await run(page, "cafe");
  await expect(title(page)).toHaveText("Fix the café page");
  await expect(messageBox(page)).toBeFocused();
  await run(page, "rename");
  await page.keyboard.type("Menu");
  await page.keyboard.press("Enter");
  await expect(title(page)).toHaveText("Menu");
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.keyboard.press("Control+k");
  for (const query of ["foo.bar(", "数据"]) {
    await page.getByRole("combobox").fill(query);
    await expect(page.getByRole("listbox").getByRole("option").locator("mark")).toHaveText([query]);
  }
  await page.getByRole("combobox").fill("e");
  await expect(page.getByRole("listbox").getByRole("option").locator("mark").first()).toHaveText("e");
  await expectAccessible(page);
  await page.getByRole("combobox").fill('"(');
  await expect(page.getByRole("dialog")).toContainText("Nothing matches");
  await page.keyboard.press("Escape");
  await expect(messageBox(page)).toBeFocused();

  await page.keyboard.press("Control+/");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Find in the session");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await run(page, "shortcuts");
  await button(page.getByRole("dialog", { name: "Keyboard shortcuts" }), "Close").press("Enter");
  await page.keyboard.press("Control+Shift+O");
  await expect(title(page)).toHaveText("New session");
  expect(faults).toEqual([]);
});

test("a key straight after the Esc that closes a dialog is not lost", async ({ page, holdfast }) => {
  await open(page, holdfast);
  // The browser announces the closing with its next frame, which on a busy machine comes after the key.
  await page.evaluate(() => addEventListener("close", (event) => event.stopPropagation(), { capture: true }));
  await page.keyboard.press("Control+/");
  for (const closed of ["the sheet", "the palette"]) {
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+k");
    await expect(page.getByRole("combobox", { name: "Search" }), `after ${closed}`).toBeFocused();
  }
  await page.keyboard.press("Escape");
  await expect(messageBox(page)).toBeFocused();
});

test("the window exports what the command line does", async ({ page, holdfast, fake }) => {
  fake.on("Fix", (agent) => agent.say("Fixed."));
  const session = await settled(holdfast, "Fix a/b");
  await open(page, holdfast, session);
  const download = async (item: string) => {
    const [file] = await Promise.all([page.waitForEvent("download"), choose(page, "Session menu", item)]);
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  };
  expect(await download("Export as Markdown")).toEqual(["Fix-a-b.md", await holdfast.ok("export", session.id)]);
  const [name, json] = await download("Export as JSON");
  expect([name, JSON.parse(json)]).toEqual(["Fix-a-b.json", await session.show()]);
  await button(page, "Session menu").click();
  await expect(page.getByRole("menu")).not.toContainText("Fork");
});

test("Fork opens a copy that goes its own way", async ({ page, holdfast, model }) => {
  model.on("Plan it", "Two ways.");
  model.on("Take the second", "Taken.");
  const source = await holdfast.start("Plan it");
  await source.settled();
  await open(page, holdfast, source);
  await choose(page, "Session menu", "Fork");
  await expect(page).not.toHaveURL(new RegExp(source.id));
  await expect(transcript(page)).toContainText("Two ways.");
  await send(page, "Take the second");
  await expect(transcript(page)).toContainText("Taken.");
  expect((await source.show()).turns).toHaveLength(1);
});

test("paths in replies and cards open in the editor", async ({ page, holdfast, sandbox, fake }) => {
  const record = `#!/bin/sh\necho "$@" > '${sandbox.home}/opened'\n`;
  sandbox.settings({ editor: `${sandbox.write(`${sandbox.home}/edit`, record, 0o755)} {line} {path}` });
  sandbox.write(`${sandbox.home}/opened`, "");
  const path = sandbox.write("src/cart/checkout.rs", "");
  fake.on("Fix", (agent) => {
    agent.say(
      `See \`src/cart/checkout.rs:12\`, \`checkout.rs:7\`, [the lock](${path}:3), \`gone.rs\` and \`cart.total\`.`,
    );
    agent.tool("Edit it", { kind: "edit", content: [{ type: "diff", path, oldText: "a\n", newText: "b\n" }] });
    return gate().pass();
  });
  await open(page, holdfast, await holdfast.start("Fix", { agent: "fake" }));
  await page.getByRole("button", { name: "Edit it" }).click();
  for (const [name, line] of [
    ["src/cart/checkout.rs:12", 12],
    ["checkout.rs:7", 7],
    ["the lock", 3],
    [path, 1],
  ] as const) {
    await page.getByRole("link", { name, exact: true }).press("Enter");
    await expect.poll(() => sandbox.peek(`${sandbox.home}/opened`)).toBe(`${line} ${path}\n`);
  }
  await page.getByRole("link", { name: "gone.rs" }).click();
  await expect(page.getByRole("alert")).toContainText("There is no file gone.rs");
  await expect(page.getByRole("link", { name: "cart.total" })).toHaveCount(0);
  await expectAccessible(page);
});

test("changes of state are announced, and chunks are not", async ({ page, holdfast, fake }) => {
  const streamed = gate();
  fake.on("Work", async (agent) => {
    for (const chunk of ["Chunk one. ", "Chunk two."]) agent.say(chunk);
    await streamed.pass();
    await agent.ask("Delete the cache?");
    agent.startTask("build", "Run the build");
  });
  await open(page, holdfast, await settled(holdfast, "Hello"));
  // A screen reader speaks a change in a live region that was there before it.
  await page.evaluate(() => {
    window.spoken = [];
    for (const live of document.querySelectorAll("[role=status], [role=log], [aria-live]")) {
      const observer = new MutationObserver(() => live.textContent && window.spoken.push(live.textContent));
      observer.observe(live, { subtree: true, childList: true, characterData: true });
    }
  });
  const spoken = () => page.evaluate(() => window.spoken.join("|"));
  await send(page, "Work");
  await expect(transcript(page)).toContainText("Chunk two.");
  streamed.open();
  await button(page, "Allow").click();
  await expect.poll(spoken).toContain("Waiting on background task (1)");
  (await fake.session()).endTask("build");
  await expect
    .poll(spoken)
    .toMatch(/Thinking.*Delete the cache\?.*Waiting on background task \(1\).*Session completed/);
  expect(await spoken()).not.toContain("Chunk");
  await expect(transcript(page).locator("xpath=ancestor-or-self::*[@aria-live or @role='log']")).toHaveCount(0);
});

test("nothing moves for someone who asks for reduced motion", async ({ page, holdfast, fake }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const session = await settled(holdfast, "Hello");
  fake.on("Work", () => gate().pass());
  await session.send("Work");
  await open(page, holdfast, session);
  await button(page, "Turn 1: Hello").click();
  await expect(transcript(page).locator(".marked")).toHaveCSS("animation-name", "none");
  expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
});
