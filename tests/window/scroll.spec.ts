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

// WebKit scrolls in one way with its compositor, as on a GPU, and in another without.
for (const [drawing, WEBKIT_DISABLE_DMABUF_RENDERER] of Object.entries({ composited: "0", plain: "1" })) {
  test.describe(drawing, () => {
    test.beforeEach(({ sandbox }) => void Object.assign(sandbox.env, { WEBKIT_DISABLE_DMABUF_RENDERER }));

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

    test("WebKit follows a reply that replaces the whole screen at a time", async ({ desktop, holdfast, fake }) => {
      fake.on("Talk", () => gate().pass());
      const session = await holdfast.start("Talk", { agent: "fake" });
      const agent = await fake.session();
      const app = await desktop.launch();
      await app.evaluate((id) => (location.hash = `#/session/${id}`), session.id);
      await app.shows("Talk", TRANSCRIPT);
      for (let burst = 0; burst < 4; burst++) {
        for (let index = 0; index < 100; index++) agent.say(`Message ${burst}.${index}.`, `m${burst}.${index}`);
        await app.shows(`Message ${burst}.99.`, TRANSCRIPT);
      }
      expect(await app.text()).not.toContain("Jump to latest");
    });
  });
}
