import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, type AddressInfo } from "node:net";
import { createServer } from "node:tls";
import type { Locator } from "@playwright/test";
import { expect, test } from "../harness/index.ts";
import { activity, button, faultsOf, messageBox, sessionList, transcript } from "./view.ts";

test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true, ignoreHTTPSErrors: true });

/** Taps something that is wholly on the screen, and large enough for a finger. */
async function tap(target: Locator) {
  await expect(target).toBeInViewport({ ratio: 0.99 });
  expect((await target.boundingBox())?.height).toBeGreaterThanOrEqual(36);
  await target.tap();
}

test("on a phone, behind a TLS proxy, a session is read, answered, stopped and sent to", async ({
  page,
  holdfast,
  sandbox,
  fake,
}) => {
  const faults = faultsOf(page);
  const certify =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert";
  await sandbox.spawn("openssl", certify.split(" ")).exited;
  const [key, cert] = ["key", "cert"].map((file) => readFileSync(`${sandbox.project}/${file}`));
  let port = 0;
  const proxy = createServer({ key, cert }, (near) => {
    const far = connect(port, "127.0.0.1").on("error", () => near.destroy());
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `https://localhost:${(proxy.address() as AddressInfo).port}`;
  const server = holdfast.spawn(["serve", "--port", "0", "--url", origin]);
  await server.prints(/Listening on \S+\n/);
  port = Number(/Listening on [\d.]+:(\d+)/.exec(server.stderr)?.[1]);

  fake.on("Ship", async (agent) => {
    agent.startTask("tests", "Repeat the checkout tests");
    agent.output("tests", `run 143/200 passed ${"and a very long line ".repeat(10)}\n`);
    agent.say("The race is gone. The tests are running while I push.");
    agent.say(` You said ${await agent.ask("Run git push", { kind: "execute", rawInput: { command: "git push" } })}.`);
  });
  await holdfast.start("Ship the fix", { agent: "fake", permissions: "ask" });
  await page.goto(server.stdout.trim());
  await tap(button(page, "Show sessions"));
  expect(page.url()).toBe(`${origin}/`);
  await tap(sessionList(page).getByRole("link", { name: "Ship the fix" }));

  await expect(transcript(page)).toContainText("The race is gone.");
  await tap(button(page, "Allow"));
  await expect(activity(page)).toContainText("Waiting on background task (1)");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await tap(button(page, "Stop Repeat the checkout tests"));
  await expect(activity(page)).toBeHidden();

  // A phone zooms in on a field with smaller text.
  await expect(messageBox(page)).toHaveCSS("font-size", "16px");
  await messageBox(page).fill("Thank you");
  await tap(button(page, "Send"));
  await expect(transcript(page)).toContainText(/You said allow[^]*Thank you[^]*OK\./);
  expect(faults).toEqual([]);
  proxy.close();
});
