import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { expect, until } from "../harness/index.ts";

export const button = (place: Page | Locator, name: string) => place.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const transcript = (page: Page) => region(page, "Transcript");
export const activity = (page: Page) => region(page, "Activity");
export const messageBox = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const sessionList = (page: Page) => page.getByRole("navigation", { name: "Sessions" });
export const taskRow = (page: Page, name: string) => page.getByRole("listitem").filter({ hasText: name });

/** Opens the views through a new `holdfast serve`, on a session if one is given. */
export async function open(page: Page, holdfast, session?: { id: string }) {
  const served = await holdfast.serve();
  await page.goto(served.url);
  await expect(messageBox(page)).toBeVisible();
  if (session) {
    await page.goto(`${served.origin}/#/session/${session.id}`);
    await expect(transcript(page)).toBeVisible();
  }
  return served;
}

/** In a window of its own: behind another tab, the first view would be drawn only once a second. */
export async function secondView(page: Page) {
  const [other] = await Promise.all([
    page.context().waitForEvent("page"),
    page.evaluate(() => void window.open(location.href, "_blank", "popup,noopener")),
  ]);
  return other;
}

export async function choose(page: Page, menu: string, item: string, within: Page | Locator = page) {
  await button(within, menu).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

export async function send(page: Page, text: string, key = "Enter") {
  await messageBox(page).fill(text);
  await messageBox(page).press(key);
  await expect(messageBox(page)).toHaveValue("");
}

/** Clicks a Copy button, and gives what it copied. It says "Copied" for only a moment, so its names are recorded. */
export async function copyWith(target: Locator) {
  const page = target.page();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const names = await target.evaluateHandle((element) => {
    const seen: (string | null)[] = [];
    new MutationObserver(() => seen.push(element.ariaLabel)).observe(element, { attributeFilter: ["aria-label"] });
    return seen;
  });
  await target.click();
  await expect.poll(() => names.jsonValue()).toContain("Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Puts the page's socket in the test's hands. Call it before the page opens. */
export async function cable(page: Page) {
  const line = {
    plugged: true,
    /** Frames from the host are held back while this is set. */
    held: null as { text: string; deliver: () => void }[] | null,
    /** Waits until a frame with this in it is among them. */
    holds: (words: string) => until(() => line.held?.some(({ text }) => text.includes(words))),
    release() {
      for (const { deliver } of line.held ?? []) deliver();
      line.held = null;
    },
    drop: () => {},
  };
  await page.routeWebSocket("**/socket", (socket) => {
    if (!line.plugged) return socket.close();
    const server = socket.connectToServer();
    server.onMessage((frame) => {
      const deliver = () => socket.send(frame);
      if (line.held) line.held.push({ text: String(frame), deliver });
      else deliver();
    });
    line.drop = () => void Promise.all([socket.close(), server.close()]);
  });
  return line;
}

/** Collects script errors and breaches of the content security policy. */
export function faultsOf(page: Page) {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  return faults;
}

export async function expectAccessible(page: Page) {
  await page.evaluate(() =>
    Promise.allSettled(document.getAnimations().map(({ finished }) => finished)).then(() => {}),
  );
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.failureSummary} ${node.html}`)),
    ).toEqual([]);
  }
}
