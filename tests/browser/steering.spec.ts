import { expect, gate, test, until } from "../harness/index.ts";
import { button, open, region, secondView, send, transcript } from "./view.ts";

/** The prompts, and how each turn's footer ends it. */
const shape = (page) =>
  transcript(page)
    .locator("[data-type=user], [data-type=footer]")
    .evaluateAll((rows) =>
      rows.map(({ dataset, textContent }) =>
        dataset.type === "user"
          ? textContent.trim()
          : (/You stopped after|Out of credit/.exec(textContent)?.[0] ?? "ended"),
      ),
    );

/** A turn that waits at `end`, watched in two views. */
async function midReply({ page, holdfast, fake }, steer?) {
  const end = gate();
  fake.on("Write it", async (agent) => {
    agent.say("In Python.");
    await end.pass();
    return fake.calls("session/cancel").length > 0 ? "cancelled" : "end_turn";
  });
  if (steer) {
    const _meta = { steering: { supported: true } };
    fake.handle("initialize", () => ({ protocolVersion: 1, agentCapabilities: {}, _meta }));
    fake.handle("_session/steering", steer);
  }
  const session = await holdfast.start("Write it", { agent: "fake" });
  await open(page, holdfast, session);
  const other = await secondView(page);
  for (const view of [page, other]) await expect(transcript(view)).toContainText("In Python.");

  /** Live, in the second view and reloaded, with the same words in all three. */
  async function reads(wanted: string[], turns: number) {
    await expect.poll(() => shape(page)).toEqual(wanted);
    await session.settled();
    await expect(page.getByRole("navigation", { name: "Turns" }).getByRole("button")).toHaveCount(
      turns > 1 ? turns : 0,
    );
    const live = await transcript(page).textContent();
    await expect(transcript(other)).toHaveText(live);
    await page.reload();
    await expect(transcript(page)).toHaveText(live);
  }
  return { end, reads };
}

test("a steer by cancel and prompt reads as one turn", async ({ page, holdfast, fake }) => {
  const { reads } = await midReply({ page, holdfast, fake });
  await send(page, "Use Rust", "Control+Enter");
  await reads(["You: Write it", "You: Use Rust", "ended"], 1);
});

test("a native steer reads as one turn", async ({ page, holdfast, fake }) => {
  const { reads, end } = await midReply({ page, holdfast, fake }, () => ({ outcome: "injected" }));
  await send(page, "Use Rust", "Control+Enter");
  await expect(transcript(page)).toContainText("Use Rust");
  (await fake.session()).say("Rust it is.");
  end.open();
  await reads(["You: Write it", "You: Use Rust", "ended"], 1);
  expect(fake.calls("session/cancel")).toEqual([]);
});

test("a Stop reads as stopped", async ({ page, holdfast, fake }) => {
  const { reads } = await midReply({ page, holdfast, fake });
  await page.keyboard.press("Escape");
  await reads(["You: Write it", "You stopped after"], 1);
});

test("a Send now while a Stop takes effect begins a new turn", async ({ page, holdfast, fake }) => {
  fake.handle("session/cancel", () => {});
  const { reads, end } = await midReply({ page, holdfast, fake });
  await page.keyboard.press("Escape");
  await until(() => fake.calls("session/cancel").length);
  await send(page, "Use Rust", "Control+Enter");
  end.open();
  await reads(["You: Write it", "You stopped after", "You: Use Rust", "ended"], 2);
});

test("a refused Send now is explained and kept, and the turn ends as it would", async ({ page, holdfast, fake }) => {
  const refuse = () => Promise.reject({ message: "A review cannot be steered" });
  const { reads, end } = await midReply({ page, holdfast, fake }, refuse);
  await send(page, "Use Rust", "Control+Enter");
  await expect(transcript(page)).toContainText("A review cannot be steered");
  await button(region(page, "Queue"), "Remove").click();
  await expect(region(page, "Queue")).toHaveCount(0);
  end.open();
  await reads(["You: Write it", "ended"], 1);
});

test("a steered turn that fails shows its failure, and no Stop", async ({ page, holdfast, fake }) => {
  const { reads } = await midReply({ page, holdfast, fake });
  fake.on("Use Rust", () => Promise.reject({ message: "Out of credit" }));
  await send(page, "Use Rust", "Control+Enter");
  await reads(["You: Write it", "You: Use Rust", "Out of credit"], 1);
});
