import { mkdirSync } from "node:fs";
import { expect, gate, test } from "../harness/index.ts";
import {
  activity,
  button,
  choose,
  expectAccessible,
  faultsOf,
  messageBox,
  open,
  region,
  secondView,
  sessionList,
  transcript,
} from "./view.ts";

const folderBox = (page) => page.getByRole("textbox", { name: "Folder" });

test("the token leaves the address, and a page without it says what to do", async ({ page, holdfast }) => {
  const { origin, url, token } = await holdfast.serve();
  await page.goto(`${origin}/#token=mistyped`);
  await expect(page.getByText("This page needs its token")).toBeVisible();
  await page.goto(url);
  await expect(sessionList(page)).toContainText("No sessions yet");
  expect(page.url()).not.toContain(token);
});

test("a newcomer picks a folder, takes the demo's suggestion and sees a hold", async ({ page, holdfast, sandbox }) => {
  const faults = faultsOf(page);
  mkdirSync(`${sandbox.home}/shop`);
  await open(page, holdfast);
  await button(page, "Browse…").click();
  await button(page, "shop").click();
  await expect(page.getByRole("dialog")).toContainText("No folders inside");
  await button(page, "Use this folder").click();
  await expect(folderBox(page)).toHaveValue(`${sandbox.home}/shop`);
  await page.getByRole("radio", { name: /Demo/ }).check();
  await page.getByRole("button", { name: /^Try:/ }).click();
  await expectAccessible(page);
  await button(page, "Start").click();
  await expect(activity(page)).toContainText("Waiting on background task");
  expect(faults).toEqual([]);
});

test("a folder that does not exist and an agent that exits each say so, and keep the prompt", async ({
  page,
  holdfast,
  sandbox,
}) => {
  await open(page, holdfast);
  await folderBox(page).fill(`${sandbox.root}/nowhere`);
  await page.getByRole("radio", { name: "Custom command" }).check();
  await page.getByRole("textbox", { name: "Agent command" }).fill("sh -c 'echo licence expired >&2; exit 7'");
  await messageBox(page).fill("My long prompt");
  await messageBox(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("nowhere");
  await expect(messageBox(page)).toHaveValue("My long prompt");

  await folderBox(page).fill(sandbox.project);
  await button(page, "Start").click();
  await expect(region(page, "Nudge")).toContainText("licence expired");
  await expect(page.getByRole("main")).toContainText("My long prompt");
  await expectAccessible(page);
});

test("a session is renamed, pinned, archived and deleted, and the other view follows", async ({
  page,
  holdfast,
  fake,
}) => {
  fake.on("Hello", (agent) => agent.say("Hi."));
  await open(page, holdfast, await holdfast.start("Hello", { agent: "fake" }));
  const other = await secondView(page);
  await choose(page, "Session menu", "Rename…");
  await page.keyboard.type("Greeting");
  await page.keyboard.press("Enter");
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Greeting");
  await choose(page, "Session menu", "Pin");
  await expect(sessionList(other)).toContainText(/Pinned\s*Greeting/);
  await choose(page, "Session menu", "Archive");
  await expect(sessionList(other)).not.toContainText("Greeting");
  await button(other, "Show archived (1)").click();
  await expect(sessionList(other)).toContainText("Greeting");

  await choose(page, "Session menu", "Delete…");
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(other.getByText("This session has been deleted")).toBeVisible();
  await expect(folderBox(page)).toBeVisible();
});

test("a session that ends out of sight notifies, and is unread until it is opened", async ({
  page,
  holdfast,
  fake,
}) => {
  const raised = [];
  await page.exposeFunction("raise", (title) => raised.push(title));
  await page.addInitScript(
    "window.Notification = class { static permission = 'granted'; constructor(title) { raise(title); } }",
  );
  await open(page, holdfast);
  await expect(sessionList(page)).toContainText("No sessions yet");
  fake.on("Hello", (agent) => agent.say("Hi."));
  await holdfast.start("Hello", { agent: "fake" });
  const mark = sessionList(page).getByRole("img", { name: "Unread" });
  await expect(mark).toBeVisible();
  await expect.poll(() => raised.length).toBeGreaterThan(0);

  await page.getByRole("group", { name: "All sessions" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("Hi.");
  await expect(mark).toHaveCount(0);
});

test("ten thousand sessions are listed by drawing a few", async ({ page, holdfast, fake }) => {
  fake.on("Hello", (agent) => agent.say("Hi."));
  await (await holdfast.start("Hello", { agent: "fake" })).settled();
  // The list's snapshot is multiplied on its way to the page, which spares starting that many agents.
  await page.routeWebSocket("**/socket", (socket) => {
    socket.connectToServer().onMessage((text) => {
      const frame = JSON.parse(String(text));
      const [snapshot] = frame.events ?? [];
      if (snapshot?.type === "sessions-snapshot") {
        const copy = (_, at) => ({
          ...snapshot.sessions[0],
          id: `s${at}`,
          title: `Session ${at}`,
          cwd: `/p${at % 50}`,
        });
        snapshot.sessions = Array.from({ length: 10_000 }, copy);
      }
      socket.send(JSON.stringify(frame));
    });
  });
  await open(page, holdfast);
  await page.getByRole("group", { name: "All sessions" }).evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(page.getByText("Session 9999")).toBeVisible();
  expect(await sessionList(page).getByRole("link").count()).toBeLessThan(80);
});

test("a busy session is accessible in both themes, and fits 400 px", async ({ page, holdfast, fake }) => {
  const faults = faultsOf(page);
  fake.on("Everything", async (agent) => {
    agent.think("Where to begin?");
    agent.update("plan", { entries: [{ content: "Fix the race", status: "in_progress", priority: "high" }] });
    agent.say(
      "# Findings\n\n| Test | Result |\n| - | - |\n| cart | `ok` |\n\n- [x] done\n\n```rust\nfn main() {} // start\n```",
    );
    agent.startTask("tests", "Repeat the checkout tests until one of them fails");
    agent.output("tests", `\x1b[32mok\x1b[0m \x1b[33m${"wide ".repeat(60)}\n`);
    agent.update("never_heard_of", {});
    const content = [{ type: "diff", path: "/shop/cart.rs", oldText: "let a = 1;\n", newText: "let a = 2; // two\n" }];
    await agent.ask("Edit cart.rs", { kind: "edit", content });
    await gate().pass();
  });
  const session = await holdfast.start("Everything", { agent: "fake", permissions: "ask" });
  await session.asks();
  await session.send("And then this");
  await open(page, holdfast, session);
  await expect(page.getByText("// two")).toHaveAttribute("style", /comment/);
  await expectAccessible(page);

  await page.setViewportSize({ width: 400, height: 800 });
  for (const name of ["Allow", "Stop reply", "Queue", "Session menu"])
    await expect(button(page, name)).toBeInViewport({ ratio: 1 });
  expect(await transcript(page).evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
  await button(page, "Show sessions").click();
  await expect(sessionList(page)).toContainText("Everything");
  await page.keyboard.press("Escape");
  await button(page, "Allow").click();
  await expect(button(page, "Stop reply")).toBeVisible();
  expect(fake.calls("session/cancel")).toEqual([]);
  expect(faults).toEqual([]);
});
