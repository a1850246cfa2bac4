import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { CART, FAKE, test } from "../changes/repository.ts";
import { expect, gate } from "../harness/index.ts";
import { button, expectAccessible, faultsOf, messageBox, open, region, send, sessionList, transcript } from "./view.ts";

const panel = (page: Page) => region(page, "Changes");
const dialog = (page: Page) => page.getByRole("dialog");
const file = (page: Page, name: string) =>
  page.getByRole("group", { name: "Changed files" }).getByRole("button", { name });
const toggle = (page: Page, name: string) => page.locator("header").getByRole("button", { name });

const FIXED = CART.replace("line2 = 2;", "total = lock(() => cart.sum()); // <b>safe</b>").replace(
  "const line20 = 20;\n",
  "",
);

async function reviewed({ page, holdfast, fake, git }) {
  fake.on("Fix", (agent) => {
    git.edit(agent, "cart.js", FIXED);
    git.run(agent, "mkdir docs; mv README.md docs/; printf '\\0\\1' > logo.png");
    agent.say("The total is now read inside the lock.");
  });
  const session = await holdfast.start("Fix the cart's total", FAKE);
  await session.settled();
  await open(page, holdfast, session);
  await transcript(page).getByRole("button", { name: "3 files changed" }).click();
  return session;
}

test("a turn's footer opens its files, unified and split, with renames and binary files", async ({
  page,
  holdfast,
  fake,
  git,
}) => {
  const faults = faultsOf(page);
  await reviewed({ page, holdfast, fake, git });
  await expect(toggle(page, "Changes")).toHaveText(/\+1\s+−2/);
  await expect(page.locator("header")).toContainText("project · main");
  const [removed, added] = [panel(page).getByText("const line2 = 2;"), panel(page).getByText("<b>safe</b>")];
  // A line has no box for the moment in which it gets its colours.
  const top = async (line) => (await line.boundingBox())?.y ?? NaN;
  const below = async (upper, lower) => (await top(lower)) - (await top(upper));
  await expect.poll(() => below(removed, added)).toBeGreaterThan(10);
  await expectAccessible(page);
  await button(panel(page), "Split").click();
  await expect.poll(() => below(button(page, "Comment on removed line 2"), button(page, "Comment on line 2"))).toBe(0);

  await file(page, "README.md").click();
  await expect(panel(page)).toContainText("README.md → docs/README.md");
  await file(page, "logo.png").click();
  await expect(panel(page)).toContainText("A binary file was added.");

  await page.setViewportSize({ width: 400, height: 760 });
  await file(page, "cart.js").click();
  await expect(button(panel(page), "Open pull request")).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("Escape");
  await expect(messageBox(page)).toBeVisible();
  expect(faults).toEqual([]);
});

test("comments on lines survive a reload and go with the next message, once", async ({ page, holdfast, fake, git }) => {
  await reviewed({ page, holdfast, fake, git });
  await button(page, "Comment on line 2").click();
  await page.keyboard.type("Name the lock.");
  await page.keyboard.press("Enter");
  await button(page, "Comment on removed line 20").click();
  await page.keyboard.type("Keep this.");
  await page.keyboard.press("Enter");
  await page.reload();
  const comments = page.getByRole("group", { name: "Comments" });
  await expect(comments).toContainText("2 comments");

  await send(page, "Nearly.");
  await expect
    .poll(() => fake.sessions.at(-1)!.prompt)
    .toMatch(
      /^Nearly\.\n\n.*cart.js:2\n> const total.*\nName the lock\.\n\ncart.js:20 \(a removed line\)\n> const line20 = 20;\nKeep this\.$/s,
    );
  await expect(comments).toBeHidden();
});

test("undo marks what the agent did not report, names a conflict, and can be taken back", async ({
  page,
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  await reviewed({ page, holdfast, fake, git });
  sandbox.write("logo.png", "mine");
  await button(panel(page), "Undo turn").click();
  await expect(dialog(page)).toContainText(/logo.png\s*edited since/);
  await expect(button(dialog(page), "Undo")).toBeDisabled();
  await button(dialog(page), "Cancel").click();

  git.sh("printf '\\0\\1' > logo.png");
  await button(panel(page), "Undo turn").click();
  await expect(dialog(page).getByText("not reported", { exact: true })).toHaveCount(3);
  await expect(button(dialog(page), "Undo")).toBeDisabled();
  await dialog(page).getByRole("checkbox").check();
  await expectAccessible(page);
  await button(dialog(page), "Undo").click();
  await expect(transcript(page)).toContainText("You undid the changes of turn 1");
  expect(git.sh("git status --porcelain")).toBe("");
  await expect(toggle(page, "Changes")).toHaveText("Changes");

  await button(panel(page), "Take back").click();
  await button(dialog(page), "Undo").click();
  await expect.poll(() => sandbox.peek("cart.js")).toBe(FIXED);
  await expect(dialog(page)).toBeHidden();
  await panel(page).getByRole("combobox").selectOption("turn 1");
  await button(panel(page), "Undo this file").click();
  await button(dialog(page), "Undo").click();
  await expect.poll(() => sandbox.peek("cart.js")).toBe(CART);
  await expect(dialog(page)).toBeHidden();
  expect(sandbox.has("logo.png")).toBe(true);
});

test("Commit takes the session's files, a rejected push says why, and a pull request has its link", async ({
  page,
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  git.withGh();
  git.overtake();
  sandbox.write("mine.txt", "Not the agent's\n");
  await reviewed({ page, holdfast, fake, git });
  await button(panel(page), "Commit").click();
  await expect(dialog(page).getByRole("checkbox", { name: "mine.txt not from this session" })).not.toBeChecked();
  await button(dialog(page), "Commit 4 files").click();
  await expect(panel(page)).toContainText("1 uncommitted · 1 commit to push");
  expect(git.sh("git log -1 --format=%s; git status --porcelain")).toBe("Fix the cart's total\n?? mine.txt");

  await button(panel(page), "Push").click();
  await expect(panel(page).getByRole("alert")).toContainText("The push was rejected");
  git.sh("git switch -qc fix");
  await button(panel(page), "Open pull request").click();
  await dialog(page).getByRole("textbox", { name: "Description" }).fill("--web is just text");
  await button(dialog(page), "Push and open").click();
  await expect(transcript(page).getByRole("link")).toHaveAttribute("href", "https://github.com/shop/api/pull/7");
  expect(sandbox.read("../gh.log")).toBe("pr\ncreate\n--title=Fix the cart's total\n--body-file=-\n--web is just text");
  expect(git.sh("git ls-remote origin fix")).toContain(git.sh("git rev-parse HEAD"));
});

test("the panel says why a part does not work, and asks for trust", async ({ page, holdfast, sandbox, fake, git }) => {
  sandbox.write(".holdfast.toml", '[hooks]\non_complete = "touch ../ran"\n');
  git.sh("touch .git/index.lock");
  const session = await reviewed({ page, holdfast, fake, git });
  await expect(panel(page)).toContainText("The index is locked");
  await expect(button(panel(page), "Commit")).toBeDisabled();
  await button(panel(page), "Trust this command").click();
  await expect(button(panel(page), "Trust this command")).toBeHidden();
  // The focus has gone with the button.
  await page.keyboard.press("Escape");
  await expect(panel(page)).toBeHidden();
  await holdfast.ok("send", session.id, "Thanks");
  expect(sandbox.has("../ran")).toBe(true);

  const outside = await holdfast.start("Hi", { ...FAKE, args: ["--cwd", sandbox.home] });
  await page.goto(page.url().replace(session.id, outside.id));
  await expect(page.getByRole("heading", { name: "Hi", exact: true })).toBeVisible();
  await toggle(page, "Changes").click();
  await expect(panel(page)).toContainText("is not in a git repository");
});

test("a diff of many files and lines draws only what is on screen", async ({ page, holdfast, fake, git }) => {
  fake.on("Generate", () => void git.sh("seq 50000 > a.txt; for n in $(seq 1500); do echo $n > file$n; done"));
  const session = await holdfast.start("Generate", FAKE);
  await open(page, holdfast, session);
  await transcript(page).getByRole("button", { name: "1,501 files changed" }).click();
  await expect(button(page, "Comment on line 1")).toBeVisible();
  expect(await panel(page).getByRole("button").count()).toBeLessThan(250);
  await page
    .getByRole("group", { name: "Changes to a.txt" })
    .evaluate((lines) => lines.scrollTo(0, lines.scrollHeight));
  await expect(button(page, "Comment on line 50000")).toBeInViewport();
});

test("Edit and retry takes the chat and the files back, and keeps the old chat", async ({
  page,
  holdfast,
  sandbox,
  model,
  git,
}) => {
  const write = (name) =>
    ({ type: "tool", name: "Write", input: { file_path: `${sandbox.project}/${name}`, content: "1\n" } }) as const;
  model.on("Add a cart", write("cart.txt"), "Cart added.");
  model.on("Paint it red", write("red.txt"), "It is red.");
  model.on("Paint it blue", write("blue.txt"), "It is blue.");
  const session = await holdfast.start("Add a cart");
  await session.settled();
  await holdfast.ok("send", session.id, "Paint it red");
  await open(page, holdfast, session);

  await button(transcript(page).locator("[data-type=user]", { hasText: "Paint it red" }), "Edit and retry").click();
  await dialog(page).getByRole("textbox").fill("Paint it blue");
  await dialog(page).getByRole("checkbox").check();
  await button(dialog(page), "Retry").click();
  await expect(transcript(page)).toContainText(/Cart added.*It is blue/s);
  await expect(transcript(page)).not.toContainText("It is red");
  expect(git.sh("ls *.txt")).toBe("blue.txt\ncart.txt");
  expect(JSON.stringify(model.requests.at(-1))).not.toContain("Paint it red");
  await session.says("It is red.");

  await holdfast.session(page.url().split("/").at(-1)!).settled();
  await holdfast.ok("delete", session.id);
  git.sh("git gc -q --prune=now");
  await transcript(page).getByRole("button", { name: "1 file changed" }).first().click();
  await expect(file(page, "cart.txt")).toBeVisible();
});

test("a session starts in a worktree or behind another, and removing the worktree asks about its work", async ({
  page,
  holdfast,
  sandbox,
  fake,
  git,
}) => {
  const working = gate();
  fake.on("Slow", () => working.pass());
  fake.on("Edit", (agent) => git.edit(agent, "new.js", "1\n"));
  sandbox.settings({ default_agent: "fake" });
  await holdfast.start("Slow work", FAKE);
  const { origin } = await open(page, holdfast);
  const where = page.getByRole("combobox", { name: "Where" });
  await where.selectOption({ label: "In the folder, after “Slow work”" });
  await messageBox(page).fill("Then this");
  await button(page, "Start").click();
  await expect
    .poll(async () => (await holdfast.json("list")).map(({ status }) => status).sort())
    .toEqual(["queued", "running"]);
  await expect(transcript(page)).toBeVisible();

  await page.goto(`${origin}/#/new`);
  await where.selectOption("worktree");
  await page.getByRole("textbox", { name: "Branch" }).fill("fix/cart");
  await messageBox(page).fill("Edit it");
  await button(page, "Start").click();
  await transcript(page).getByRole("button", { name: "1 file changed" }).click();
  await expect(page.locator("header")).toContainText("project · fix/cart");
  await expect(sessionList(page).getByText(/^project/)).toHaveCount(1);
  await expect.poll(async () => (await holdfast.json("list")).some(({ status }) => status === "completed")).toBe(true);

  await button(panel(page), "Remove the worktree").click();
  await button(dialog(page), "Remove").click();
  await expect(dialog(page)).toContainText("uncommitted changes to 1 file");
  await button(dialog(page), "Remove all the same").click();
  await expect(transcript(page)).toContainText("You removed the worktree");
  expect(git.sh("git worktree list | wc -l")).toBe("1");

  await page.goto(`${origin}/#/settings`);
  await page.getByRole("textbox", { name: "After a completed turn" }).fill("make lint");
  await page.keyboard.press("Enter");
  await expect.poll(() => sandbox.peek(`${sandbox.data}/settings.toml`)).toContain('on_complete = "make lint"');
});

test("the note is written on request, shown beside the chat, exported, and offered again", async ({
  page,
  holdfast,
  fake,
}) => {
  const NOTE =
    "# Checkout race\n\nThe total is read **inside** the lock.\n\n## Still open\n\n- Refunds use the old order.\n";
  fake.on("session's note", (agent) => agent.say(NOTE));
  const session = await holdfast.start("Fix checkout", FAKE);
  await open(page, holdfast, session);
  await toggle(page, "Note").click();
  const note = region(page, "Note");
  await button(note, "Write a note").click();
  await expect(note.getByRole("heading", { name: "Checkout race" })).toBeVisible();
  await expect(button(note, "Update the note")).toBeHidden();

  const [download] = await Promise.all([page.waitForEvent("download"), button(note, "Export the note").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "Fix-checkout-note.md",
    NOTE,
  ]);
  await send(page, "Now the refunds");
  await expect(button(note, "Update the note")).toBeVisible();
  await expectAccessible(page);
});
