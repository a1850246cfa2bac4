import { expect, gate, test } from "../harness/index.ts";
import { button, copyWith, open, taskRow, transcript } from "./view.ts";

const lines = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => `line ${from + at}\n`).join("");

async function watchBuild(page, holdfast, fake) {
  fake.on("Build", (agent) => agent.startTask("build", "Run the build"));
  const session = await holdfast.start("Build", { agent: "fake" });
  await session.holding();
  await open(page, holdfast, session);
  return { agent: await fake.session(), card: transcript(page).getByRole("group", { name: "Command: ./build.sh" }) };
}

test("a card streams its last 20 lines in colour, and Show all follows the rest", async ({ page, holdfast, fake }) => {
  const { agent, card } = await watchBuild(page, holdfast, fake);
  agent.output("build", `${lines(0, 100)}10%\r99%\n\x1b[31mFAILED\x1b[0m\n`);
  await expect(card.getByText("FAILED")).toHaveAttribute("style", /--ansi-1\)/);
  await expect(card.getByText(/^line \d+$/)).toHaveCount(18);
  await expect(card).not.toContainText("10%");
  await expect(card.getByText("live", { exact: true })).toBeVisible();

  await button(card, "Show all").click();
  // The last lines stand in until the whole output has been read.
  await expect(card.getByText("line 81")).toBeAttached();
  agent.output("build", "one more\n");
  await expect(card.getByText("one more")).toBeVisible();
  await card.getByRole("group", { name: "Whole output" }).press("Home");
  await expect(card.getByText("line 0", { exact: true })).toBeInViewport();

  expect(await copyWith(button(card, "Copy output"))).toBe(`${lines(0, 100)}99%\nFAILED\none more\n`);
});

test("a task's output opens from the tray, and stays open when the task ends", async ({ page, holdfast, fake }) => {
  const { agent } = await watchBuild(page, holdfast, fake);
  await button(page, "Open output of Run the build").click();
  const dialog = page.getByRole("dialog", { name: "Run the build" });
  await expect(dialog).toContainText("No output yet.");
  agent.output("build", "linking\n");
  agent.endTask("build");
  await expect(dialog).toContainText("linking");
  await expect(dialog.getByRole("status")).toHaveText("ended");
});

test("a flood of output leaves the window usable, and the gap is marked", async ({ page, holdfast, fake }) => {
  const { agent, card } = await watchBuild(page, holdfast, fake);
  agent.output("build", lines(0, 30));
  await button(card, "Show all").click();
  for (let part = 0; part < 40; part++) agent.output("build", lines(part * 40_000, (part + 1) * 40_000));
  agent.output("build", `${"x".repeat(4_000_000)}\nall done\n`);
  await expect(taskRow(page, "Run the build")).toContainText("all done", { timeout: 60_000 });
  await expect(card.getByText("all done")).toBeVisible();
  expect(await card.locator("*").count()).toBeLessThan(1000);

  expect(/^\[[\d.]+ MB left out\]$/m.test(await copyWith(button(card, "Copy output")))).toBe(true);
  await button(page, "Stop Run the build").click();
  await expect(card.getByText("stopped", { exact: true })).toBeVisible();
});

test("a failed command has its exit code as its one badge", async ({ page, holdfast, fake }) => {
  fake.on("Test", async (agent) => {
    agent.command("test", "cargo test");
    agent.exit("test", 3);
    await gate().pass();
  });
  await open(page, holdfast, await holdfast.start("Test", { agent: "fake" }));
  await expect(page.getByRole("group", { name: "Command: cargo test" })).toHaveText(/^\s*cargo test\s*exit 3\s*$/);
});
