import { expect, gate, test, until } from "../harness/index.ts";
import {
  activity,
  button,
  cable,
  choose,
  messageBox,
  open,
  region,
  secondView,
  send,
  taskRow,
  transcript,
} from "./view.ts";

const prompts = (fake) => fake.calls("session/prompt").map(({ prompt }) => prompt[0].text);
const queued = (page) => region(page, "Queue").getByRole("listitem");

async function midTurn(page, holdfast, fake, begin = (agent) => agent.say("Working.")) {
  const end = gate();
  fake.on("Work", async (agent) => {
    begin(agent);
    await end.pass();
  });
  const session = await holdfast.start("Work", { agent: "fake" });
  await end.reached();
  await open(page, holdfast, session);
  return { session, end };
}

test("queued messages are edited, reordered and removed, the same in every view", async ({ page, holdfast, fake }) => {
  const { end } = await midTurn(page, holdfast, fake);
  for (const text of ["one", "two", "three"]) await send(page, text);
  const other = await secondView(page);

  await button(queued(other).first(), "Edit").click();
  await other.getByRole("textbox", { name: "Queued message" }).fill("first");
  await other.keyboard.press("Enter");
  await expect(queued(page)).toHaveText([/first/, /two/, /three/]);
  await choose(page, "More", "Move down", queued(page).first());
  await expect(queued(other)).toHaveText([/two/, /first/, /three/]);
  await button(queued(other).last(), "Remove").click();
  await expect(queued(page)).toHaveCount(2);

  end.open();
  await expect.poll(() => prompts(fake)).toEqual(["Work", "two", "first"]);
});

test("Esc stops the reply, leaves the task running and pauses the queue", async ({ page, holdfast, fake }) => {
  await midTurn(page, holdfast, fake, (agent) => agent.startTask("build", "Run the build"));
  await expect(activity(page)).toContainText(/Thinking….*Running in background/s);
  await send(page, "next");

  await button(page, "Session menu").click();
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("menu")).toHaveCount(0);
  await send(page, "after that");
  expect(fake.calls("session/cancel")).toEqual([]);

  await page.keyboard.press("Escape");
  await expect(transcript(page)).toContainText("You stopped after");
  await expect(taskRow(page, "Run the build")).toBeVisible();
  await expect(region(page, "Queue")).toContainText("paused");
  expect(prompts(fake)).toEqual(["Work"]);
  await button(page, "Resume queue").click();
  await expect.poll(() => prompts(fake)).toEqual(["Work", "next", "after that"]);
});

test("Send now reads as one turn", async ({ page, holdfast, fake }) => {
  const { session } = await midTurn(page, holdfast, fake);
  await send(page, "Use tabs", "Control+Enter");
  await expect(transcript(page)).toContainText(/Use tabs.*OK\./s);
  await session.settled();
  await expect(transcript(page).locator("[data-type=footer]")).toHaveCount(1);
  await expect(transcript(page)).not.toContainText("You stopped");
});

test("an open menu keeps the focus on its item when another is added, and stays in a window that shrinks", async ({
  page,
  holdfast,
  fake,
}) => {
  const session = await holdfast.start("Hello", { agent: "fake" });
  await session.settled();
  await open(page, holdfast, session);
  await button(page, "Session menu").click();
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await page.keyboard.press("End");
  (await fake.session()).startTask("build", "Run the build");
  await expect(page.getByRole("menuitem", { name: "Run the build" })).toBeVisible();
  await expect(page.getByRole("menuitem", { name: "Delete…" })).toBeFocused();
  await page.setViewportSize({ width: 400, height: 760 });
  await expect(page.getByRole("menu")).toBeInViewport({ ratio: 1 });
});

test("a message marked for after background work waits for the hold", async ({ page, holdfast, fake }) => {
  const { end } = await midTurn(page, holdfast, fake, (agent) => agent.startTask("build", "Run the build"));
  await send(page, "Deploy", "Alt+Enter");
  end.open();
  await expect(activity(page)).toContainText("Waiting on background task (1)");
  await expect(queued(page)).toContainText("after background work");
  (await fake.session()).endTask("build");
  await expect.poll(() => prompts(fake)).toEqual(["Work", "Deploy"]);
});

test("a message whose answer was lost with the connection is delivered once", async ({ page, holdfast, fake }) => {
  const line = await cable(page);
  const { session } = await midTurn(page, holdfast, fake);
  line.held = [];
  await messageBox(page).fill("Only once");
  await messageBox(page).press("Enter");
  await until(async () => (await session.show()).queue.length);
  await expect(messageBox(page)).toHaveValue("Only once");
  line.held = null;
  line.drop();
  await expect(messageBox(page)).toHaveValue("");
  expect((await session.show()).queue).toMatchObject([{ text: "Only once" }]);
});

for (const order of [
  ["keydown", "compositionend"],
  ["compositionend", "keydown"],
]) {
  test(`the Enter that confirms IME text does not send, with ${order[0]} first`, async ({ page, holdfast, fake }) => {
    await midTurn(page, holdfast, fake);
    await messageBox(page).fill("日本");
    await messageBox(page).evaluate((box, types) => {
      const key = { key: "Enter", isComposing: types[0] === "keydown", bubbles: true, cancelable: true };
      box.dispatchEvent(new CompositionEvent("compositionstart", key));
      // Both come of one press, however long this script takes over them.
      const timeStamp = { value: performance.now() };
      for (const type of types) {
        const event = new (type === "keydown" ? KeyboardEvent : CompositionEvent)(type, key);
        box.dispatchEvent(Object.defineProperty(event, "timeStamp", timeStamp));
      }
    }, order);
    await page.keyboard.insertText("語");
    await messageBox(page).press("Enter");
    await expect(queued(page)).toHaveText([/日本語/]);
  });
}

test("the agent's options are pickers, beside its context and cost", async ({ page, holdfast, fake }) => {
  const options = [
    { value: "small", name: "Small" },
    { value: "large", name: "Large" },
  ];
  const state = (currentValue) => ({
    configOptions: [{ id: "model", name: "Model", category: "model", type: "select", currentValue, options }],
  });
  fake.handle("session/set_config_option", ({ value }) => state(value));
  await midTurn(page, holdfast, fake, (agent) => {
    agent.update("config_option_update", state("small"));
    agent.update("usage_update", { used: 62_000, size: 200_000, cost: { amount: 0.42, currency: "USD" } });
  });
  await expect(button(page, "31% of context · $0.42")).toBeVisible();
  await button(page, "Model: Small").press("Enter");
  await expect(page.getByRole("menuitemradio", { name: "Small" })).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(button(page, "Model: Large")).toBeFocused();
});
