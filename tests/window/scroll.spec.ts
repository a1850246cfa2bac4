import { expect, gate, until } from "../harness/index.ts";
import { test } from "./desktop.ts";

const TRANSCRIPT = '[aria-label="Transcript"]';

/** In the page: scrolls to the top of what is loaded, and notes from then on how far a paragraph is painted from its place. */
async function scrollUpAndWatch(selector) {
  const list = document.querySelector(selector);
  const find = (fits) => [...list.querySelectorAll("p")].find(fits);
  const scrolled = new Promise((done) => list.addEventListener("scroll", () => requestAnimationFrame(done)));
  list.scrollTop = 100;
  await scrolled;
  const first = find((text) => text.getBoundingClientRect().top > 200);
  const [words, top] = [first.textContent, first.getBoundingClientRect().top];
  const look = () => {
    const now = find((text) => text.textContent === words)?.getBoundingClientRect().top ?? 10_000;
    window.seen = {
      drift: Math.max(window.seen?.drift ?? 0, Math.abs(now - top)),
      top: list.scrollTop,
      height: list.scrollHeight,
    };
    requestAnimationFrame(look);
  };
  look();
}

test("WebKit keeps the text still while an older page loads and a reply streams", async ({
  desktop,
  holdfast,
  fake,
}) => {
  fake.on("Talk", async (agent) => {
    for (let index = 0; index < 600; index++)
      agent.say(`Message ${index}. ${"More words. ".repeat((index * 7) % 40)}`, `m${index}`);
    await gate().pass();
  });
  const session = await holdfast.start("Talk", { agent: "fake" });
  const app = await desktop.launch();
  await session.says("Message 599.");
  await app.evaluate((id) => (location.hash = `#/session/${id}`), session.id);
  await app.shows("Message 599.", TRANSCRIPT);

  await app.evaluate(scrollUpAndWatch, TRANSCRIPT);
  const seen = () => app.evaluate(() => window.seen);
  const { height } = await until(seen, ({ top }) => top > 2000);
  (await fake.session()).say("Another paragraph.\n\n".repeat(200), "late");
  const { drift } = await until(seen, (now) => now.height > height + 2000);
  expect(drift).toBeLessThanOrEqual(2);

  await app.click("Jump to latest");
  await app.shows("Another paragraph.", TRANSCRIPT);
});
