import { expect, gate, test, until } from "../harness/index.ts";
import { button, cable, copyWith, faultsOf, open, transcript } from "./view.ts";

const numbered = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const drawn = (page) => transcript(page).locator("*").count();
const scrollBy = (page, pixels) => transcript(page).evaluate((list, by) => list.scrollBy(0, by), pixels);
const frames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** A turn that is still running, with this many messages of uneven height. */
async function longTurn(holdfast, fake, count: number) {
  const end = gate();
  fake.on("Talk", async (agent) => {
    for (let index = 0; index < count; index++)
      agent.say(`Message ${index}. ${"More words. ".repeat((index * 7) % 40)}`, `m${index}`);
    await end.pass();
  });
  const session = await holdfast.start("Talk", { agent: "fake" });
  await session.says(`Message ${count - 1}.`);
  return { session, end, agent: await fake.session() };
}

/** Watches the paragraph in the middle of the screen. The result gives the furthest that it has been painted from there. */
async function watchText(page) {
  await frames(page);
  const watch = await transcript(page).evaluateHandle((list) => {
    const find = (fits) => [...list.querySelectorAll("p")].find(fits);
    const first = find((text) => text.getBoundingClientRect().top > 200);
    const [words, top] = [first.textContent, first.getBoundingClientRect().top];
    const seen = { drift: 0 };
    const look = () => {
      const now = find((text) => text.textContent === words)?.getBoundingClientRect().top ?? Infinity;
      seen.drift = Math.max(seen.drift, Math.abs(now - top));
      requestAnimationFrame(look);
    };
    look();
    return seen;
  });
  return async () => {
    await frames(page);
    return watch.evaluate((seen) => seen.drift);
  };
}

const height = (page) => transcript(page).evaluate((list) => list.scrollHeight);

test("the view follows a stream at the bottom, and stands still once the reader scrolls up", async ({
  page,
  holdfast,
  fake,
}) => {
  const { session, agent, end } = await longTurn(holdfast, fake, 60);
  await open(page, holdfast, session);
  agent.say(
    numbered(30, (index) => `Fresh ${index}.\n`),
    "fresh",
  );
  await expect(page.getByText("Fresh 29.")).toBeInViewport();

  await scrollBy(page, -1500);
  const drift = await watchText(page);
  for (let index = 0; index < 20; index++) {
    const before = await height(page);
    agent.say(`Later ${index}.\n\nAnd more.\n\n`, "fresh");
    await until(async () => (await height(page)) !== before);
  }
  // The work before a final reply folds when the turn ends, but not under the reader.
  agent.tool("read", { kind: "read" });
  agent.say("All done.", "last");
  end.open();
  await expect(button(page, "Stop reply")).toHaveCount(0);
  expect(await drift()).toBeLessThanOrEqual(2);

  await button(page, "Jump to latest").click();
  await expect(page.getByText("All done.")).toBeInViewport();
  await expect(button(page, "Jump to latest")).toHaveCount(0);
});

test("an older page and a reconnect move the text by no more than 2 px", async ({ page, holdfast, fake }) => {
  const { session, agent } = await longTurn(holdfast, fake, 1000);
  const line = await cable(page);
  await open(page, holdfast, session);
  await expect(page.getByText("Message 999.")).toBeInViewport();

  line.held = [];
  await scrollBy(page, -1_000_000);
  await line.holds("rows-page");
  const drift = await watchText(page);
  const before = await height(page);
  line.release();
  await until(async () => (await height(page)) > before + 2000);
  expect(await drift()).toBeLessThanOrEqual(2);

  line.plugged = false;
  line.drop();
  await expect(page.getByRole("alert")).toContainText("Reconnecting");
  agent.say("Said meanwhile.", "late");
  line.plugged = true;
  await expect(page.getByRole("alert")).toHaveCount(0);
  await button(page, "Jump to latest").hover();
  expect(await drift()).toBeLessThanOrEqual(2);
  await button(page, "Jump to latest").click();
  await expect(page.getByText("Said meanwhile.")).toBeInViewport();
});

test("a long transcript can be read from end to end with little of it drawn", async ({ page, holdfast, fake }) => {
  const { session } = await longTurn(holdfast, fake, 1500);
  await open(page, holdfast, session);
  await transcript(page).press("Home");
  await expect(page.getByText("Message 0.")).toBeInViewport();

  const seen = new Set();
  while (!seen.has("1499")) {
    // In one step, so that no page can arrive between the reading and the scroll.
    const text = await transcript(page).evaluate((list) => [list.innerText, list.scrollBy(0, 1100)][0]);
    for (const [, number] of text.matchAll(/Message (\d+)\./g)) seen.add(number);
    await frames(page);
  }
  expect(seen.size).toBe(1500);
  expect(await drawn(page)).toBeLessThan(1000);
  expect(await height(page)).toBeLessThan(60_000);
});

test("a reader who reaches the foot of what is loaded as the last page comes is not taken past it", async ({
  page,
  holdfast,
  fake,
}) => {
  const { session } = await longTurn(holdfast, fake, 170);
  const line = await cable(page);
  await open(page, holdfast, session);
  await transcript(page).press("Home");
  await expect(page.getByText("Message 0.")).toBeInViewport();
  line.held = [];
  await scrollBy(page, 1_000_000);
  await line.holds("rows-page");
  await scrollBy(page, -300);
  await frames(page);

  // A scroll is announced with the next frame, and a page can come before that.
  await page.evaluate(() => addEventListener("scroll", (event) => event.stopPropagation(), { capture: true }));
  await scrollBy(page, 1_000_000);
  const before = await height(page);
  line.release();
  await until(async () => (await height(page)) > before + 2000);
  await expect(button(page, "Jump to latest")).toBeVisible();
  await expect(page.getByText("Message 169.")).toHaveCount(0);
});

test("finished work folds to one line, which opens in place", async ({ page, holdfast, fake }) => {
  fake.on("Fix", (agent) => {
    agent.think("The lock comes too late.");
    const diff = { type: "diff", path: "/shop/cart.rs", oldText: "let total = 1;\n", newText: "let total = 2;\n" };
    agent.tool("edit", { title: "Edit cart.rs", kind: "edit", content: [diff] });
    agent.say("Fixed.");
  });
  const session = await holdfast.start("Fix", { agent: "fake" });
  await session.settled();

  await open(page, holdfast, session);
  await expect(transcript(page)).not.toContainText("Edit cart.rs");

  await page.getByRole("button", { name: /^Worked/ }).click();
  await page.getByRole("button", { name: "Edit cart.rs" }).click();
  await expect(page.getByRole("group", { name: "Changes to /shop/cart.rs" })).toContainText(
    /−\s*let total = 1;.*\+\s*let total = 2;/s,
  );
  await page.getByRole("button", { name: /^Worked/ }).click();
  await expect(transcript(page)).not.toContainText("Edit cart.rs");
  expect(await copyWith(button(page, "Copy reply"))).toBe("Fixed.");
});

test("a message of many megabytes with a 50,000-line fence draws only what is near", async ({
  page,
  holdfast,
  fake,
}) => {
  const faults = faultsOf(page);
  const code = numbered(50_000, (index) => `const value${index} = ${index};`);
  const prose = numbered(
    40_000,
    (index) => `Paragraph ${index} has **some** words in it, and \`code\` too. ${"Filler. ".repeat(5)}\n`,
  );
  const { session, agent } = await longTurn(holdfast, fake, 1);
  await open(page, holdfast, session);
  for (const chunk of `${prose}\`\`\`ts\n${code}\`\`\`\nThe end.`.match(/.{1,20000}/gs)) agent.say(chunk, "huge");

  for (const visit of [() => {}, () => page.reload()]) {
    await visit();
    await expect(page.getByText("The end.")).toBeInViewport();
    const keyword = transcript(page).getByText("const", { exact: true }).last();
    await expect(keyword).toHaveAttribute("style", /keyword/);
    expect(await drawn(page)).toBeLessThan(4000);
  }
  await transcript(page).press("Home");
  await expect(page.getByText("Paragraph 0 has")).toBeInViewport();
  expect(await drawn(page)).toBeLessThan(4000);
  expect(faults).toEqual([]);
});

test("HTML, scripts, images and odd links in Markdown stay text", async ({ page, holdfast, fake }) => {
  const faults = faultsOf(page);
  const text = [
    "<script>document.title = 'ran'</script>",
    "<img src=x onerror=\"document.title = 'ran'\"> and &lt;b&gt;entities&lt;/b&gt;",
    "[script](javascript:alert(1)) [file](file:///notes.txt) [route](#/settings) [fine](http://localhost/docs)",
    "![picture](http://localhost/picture.png)",
    "```html\n<b>in a fence</b>\n```",
    `${">".repeat(5000)} deep`,
    "Still here.",
  ];
  fake.on("Show", (agent) => agent.say(text.join("\n\n")));
  await open(page, holdfast, await holdfast.start("Show <b>this</b>", { agent: "fake" }));
  await expect(transcript(page)).toContainText("Still here.");
  await transcript(page).press("Home");
  await expect(transcript(page)).toContainText("Show <b>this</b>");
  await expect(transcript(page)).toContainText(text[0]);
  await expect(transcript(page)).toContainText("and <b>entities</b>");
  await expect(transcript(page).locator("script, img, b")).toHaveCount(0);
  const links = await transcript(page)
    .getByRole("link")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  // A file is opened in the editor, so its link has no address for the browser to follow.
  expect(links).toEqual([null, "http://localhost/docs", "http://localhost/picture.png"]);
  await expect(transcript(page).getByRole("link", { name: "file" })).toHaveAttribute("title", /^Open \/notes\.txt in/);
  expect(faults).toEqual([]);
});

test("huge messages are let go far from the screen, and read again on the way back", async ({
  page,
  holdfast,
  fake,
}) => {
  const huge = (index: number) => `Start ${index}.\n\n${`${"word ".repeat(200)}\n\n`.repeat(3000)}End ${index}.`;
  fake.on("Talk", async (agent) => {
    await opened.pass();
    for (let index = 0; index < 6; index++) agent.say(huge(index), `m${index}`);
    await gate().pass();
  });
  const opened = gate();
  await open(page, holdfast, await holdfast.start("Talk", { agent: "fake" }));
  opened.open();
  await expect(transcript(page)).toContainText("End 5.");
  const scrollToTop = () => transcript(page).evaluate((list) => void (list.scrollTop = 0));
  await scrollToTop();
  await expect(transcript(page)).toContainText(/Start [1-4]\./);
  await expect.poll(() => scrollToTop().then(() => transcript(page).innerText())).toContain("Start 0.");
});

test("a screen whose code cannot be fetched says so, and is tried again", async ({ page, holdfast }) => {
  await page.route("**/OtherScreens-*.js", (route) => route.abort(), { times: 1 });
  await open(page, holdfast);
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByText("This screen could not be loaded")).toBeVisible();
  await button(page, "Try again").click();
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
});
