import { expect, gate, test } from "../harness/index.ts";
import { button, cable, expectAccessible, faultsOf, messageBox, open, region, transcript } from "./view.ts";

const count = (page) => page.getByRole("search").getByRole("status");

/** The line of the current match, if nothing covers it and it is on screen. */
const currentMatch = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("current-match") ?? [];
    if (!range || range.collapsed) return null;
    const { x, y, width, height } = range.getBoundingClientRect();
    const { startContainer: node, startOffset: at } = range;
    const line = node.data.slice(node.data.lastIndexOf("\n", at) + 1).split("\n")[0];
    return document.elementFromPoint(x + width / 2, y + height / 2)?.contains(node) ? line.trim() : null;
  });

const shows = (page, line: string) => expect.poll(() => currentMatch(page)).toBe(line);
const filler = (lines: number, gap = "\n") => Array.from({ length: lines }, (_, line) => `filler ${line}`).join(gap);

/** A needle in each kind of hiding place, and then enough turns to push them all out of the loaded page. */
async function haystack(holdfast, fake) {
  fake.on("Hide", (agent) => {
    agent.think("A needle in a thought");
    const text = `${filler(900)}\nA needle deep in a result\n${filler(300)}\nA needle deeper still\n${filler(300)}`;
    agent.tool("read", { content: [{ type: "content", content: { type: "text", text } }] });
    agent.startHelper("scout", "Scout").say(`A thimble in a helper\n\n${filler(200, "\n\n")}`);
    agent.endHelper("scout");
    agent.say(`A NÉEDLE at the start\n\n${filler(900, "\n\n")}\n\nA needle at the end`);
  });
  const session = await holdfast.start("Hide things", { agent: "fake" });
  await session.settled();
  const view = await session.view();
  for (let turn = 2; turn <= 60; turn++) {
    await session.send(`Question ${turn}`);
    await view.until(({ rows }) => rows.some((row) => row.turn === turn && row.body.type === "footer"));
  }
  return session;
}

test("Find goes through folds, long results and pages that are not loaded", async ({ page, holdfast, fake }) => {
  const faults = faultsOf(page);
  await open(page, holdfast, await haystack(holdfast, fake));
  await page.keyboard.press("Control+f");
  await page.keyboard.type("needle");
  const lines = [
    "A needle at the end",
    "A needle in a thought",
    "A needle deep in a result",
    "A needle deeper still",
    "A NÉEDLE at the start",
  ];
  for (const [step, line] of lines.entries()) {
    if (step > 0) await page.keyboard.press("Enter");
    await expect(count(page)).toHaveText(`${step || 5} of 5`);
    await shows(page, line);
  }
  await expectAccessible(page);
  await page.keyboard.press("Shift+Enter");
  await shows(page, "A needle deeper still");
  await page.keyboard.type("s");
  await expect(count(page)).toHaveText("No matches");
  await page.keyboard.press("Escape");
  await expect(messageBox(page)).toBeFocused();
  expect(await page.evaluate(() => CSS.highlights.size)).toBe(0);
  expect(faults).toEqual([]);
});

test("Find counts text as it streams in, and its Esc does not stop the reply", async ({ page, holdfast, fake }) => {
  const end = gate();
  fake.on("Work", (agent) => (agent.say("One apple"), end.pass()));
  const session = await holdfast.start("Work", { agent: "fake" });
  await open(page, holdfast, session);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("apple");
  await expect(count(page)).toHaveText("1 of 1");
  (await fake.session()).say(", and another apple.");
  await expect(count(page)).toHaveText("1 of 2");
  await expect.poll(() => page.evaluate(() => CSS.highlights.get("match").size)).toBe(2);
  await page.keyboard.press("Escape");
  await expect(count(page)).toHaveCount(0);
  end.open();
  expect((await session.settled()).session.status).toBe("completed");
});

test("a Find that is closed before its answer has come marks nothing", async ({ page, holdfast, fake }) => {
  fake.on("An apple", (agent) => agent.say("Noted."));
  const line = await cable(page);
  const session = await holdfast.start("An apple", { agent: "fake" });
  await open(page, holdfast, session);
  await page.keyboard.press("Control+f");
  line.held = [];
  await page.keyboard.insertText("apple");
  await line.holds('"matched":"apple"');
  await page.keyboard.press("Escape");
  line.release();
  await holdfast.ok("rename", session.id, "Later");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Later");
  expect(await page.evaluate(() => CSS.highlights.size)).toBe(0);
});

test("a search in the palette jumps to its match, in a fold and in a helper's transcript", async ({
  page,
  holdfast,
  fake,
}) => {
  await haystack(holdfast, fake);
  await open(page, holdfast);
  for (const [query, line] of [
    ["thought needle", "A needle in a thought"],
    ["thimble", "A thimble in a helper"],
    ["at the start", "A NÉEDLE at the start"],
  ]) {
    await page.keyboard.press("Control+k");
    await page.keyboard.type(query);
    await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(1);
    await page.keyboard.press("Enter");
    await shows(page, line);
    await expect(region(page, "Helper’s transcript")).toHaveCount(query === "thimble" ? 1 : 0);
  }
});

test("the minimap and its keys go to any turn, and it grows with the session", async ({ page, holdfast, fake }) => {
  const session = await haystack(holdfast, fake);
  await open(page, holdfast, session);
  const map = page.getByRole("navigation", { name: "Turns" });
  const current = map.locator("[aria-current]");
  await expect(current).toHaveAccessibleName("Turn 60: Question 60");
  await session.send("One more");
  await expect(current).toHaveAccessibleName("Turn 61: One more");

  await button(map, "Turn 1: Hide things").click();
  await expect(transcript(page).getByText("Hide things")).toBeInViewport();
  for (const [key, turn] of [
    ["ArrowDown", 2],
    ["Alt+ArrowDown", 3],
    ["Alt+ArrowDown", 4],
    ["Alt+ArrowUp", 3],
  ] as const) {
    await page.keyboard.press(key);
    await expect(current).toHaveAccessibleName(`Turn ${turn}: Question ${turn}`);
    await expect(transcript(page).getByText(`Question ${turn}`, { exact: true })).toBeInViewport();
  }
  await expectAccessible(page);
  await button(page, "Jump to latest").click();
  await expect(current).toHaveAccessibleName("Turn 61: One more");
});
