import { agents, expect, gate } from "../harness/index.ts";
import { startKeychain } from "../setup/keychain.ts";
import { test } from "../setup/registry.ts";
import { requireSignIn } from "../setup/sign-in.ts";
import { button, cable, choose, expectAccessible, messageBox, open, transcript } from "./view.ts";

const CLAUDE = "@agentclientprotocol/claude-agent-acp";
const row = (page, name: string) => page.getByRole("listitem", { name, exact: true });

async function openAgents(page, holdfast) {
  await page.goto(`${(await open(page, holdfast)).origin}/#/agents`);
}

async function openFailedStart(page, holdfast, agent: string) {
  const session = await holdfast.start("Say hello", { agent });
  await session.settled();
  await open(page, holdfast, session);
}

test("a newcomer installs an agent with one click and gets a reply", async ({
  page,
  holdfast,
  sandbox,
  registry,
  script,
}) => {
  registry.publishOnNpm(CLAUDE, "0.117.1", script);
  await open(page, holdfast);
  await expect(row(page, "Claude")).toContainText("Not installed");
  await button(page, "Install Claude").click();
  await expect(row(page, "Claude")).toContainText("0.117.1");

  await page.getByRole("textbox", { name: "Folder" }).fill(sandbox.project);
  await messageBox(page).fill("Hello");
  await button(page, "Start").click();
  await expect(transcript(page)).toContainText("OK.");
});

test("an install that ends leaves the focus in the field that is being filled", async ({
  page,
  holdfast,
  registry,
  script,
}) => {
  registry.publishOnNpm(CLAUDE, "0.117.1", script);
  const line = await cable(page);
  await open(page, holdfast);
  await expect(row(page, "Claude")).toContainText("Not installed");
  await page.getByRole("radio", { name: "Custom command" }).check();
  line.held = [];
  await button(page, "Install Claude").click();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/sho");
  line.release();
  await expect(page.getByRole("radio", { name: "Claude" })).toBeChecked();
  await expect(page.getByRole("textbox", { name: "Folder" })).toBeFocused();
});

test("a missing agent is installed from the nudge, and gets the kept prompt", async ({
  page,
  holdfast,
  registry,
  script,
  fake,
}) => {
  registry.publishOnNpm(CLAUDE, "0.117.1", script);
  await openFailedStart(page, holdfast, "claude");
  await button(page, "Install Claude").click();
  await expect(transcript(page)).toContainText("OK.");
  expect(fake.calls("session/prompt")).toMatchObject([{ prompt: [{ text: "Say hello" }] }]);
});

test("a terminal sign-in runs in the window, and then the kept prompt is sent", async ({
  page,
  holdfast,
  sandbox,
  fake,
}) => {
  requireSignIn(fake, sandbox);
  await openFailedStart(page, holdfast, "fake");
  await button(page, "Sign in to Fake").click();
  const answer = async (code: string) => {
    await button(page, "Continue with Device code").click();
    await expect(page.getByRole("log", { name: "Sign-in terminal" })).toHaveText(/^Open https:\S+\s+Code:\s*$/);
    await expect(page.getByRole("link", { name: "https://example.com/device?for=holdfast" })).toBeVisible();
    await page.keyboard.type(`${code}9`);
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Enter");
  };
  await answer("1234");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("That code is wrong.");
  await answer("4711");
  await expect(transcript(page)).toContainText("OK.");
});

test("Claude's own sign-in shows its link, and closing it ends the program", async ({ page, holdfast, sandbox }) => {
  Object.assign(sandbox.env, { ANTHROPIC_API_KEY: undefined, NO_BROWSER: undefined, BROWSER: "true" });
  await openAgents(page, holdfast);
  await expect(row(page, "Claude")).toContainText("Signed out");
  await button(page, "Sign in to Claude").click();
  await button(page, "Continue with Claude Subscription").click();
  await expect(page.getByRole("log").getByRole("link")).toHaveAttribute("href", /^https:.*\/oauth\/authorize\?\S+$/);

  const signingIn = () => sandbox.processes().filter(({ command }) => command.includes("auth login"));
  expect(signingIn()).not.toEqual([]);
  await page.keyboard.press("Escape");
  await expect.poll(signingIn).toEqual([]);
});

test("a key given in the window goes to the keychain, and can be forgotten", async ({ page, holdfast, sandbox }) => {
  const keyOf = await startKeychain(sandbox);
  sandbox.env.ANTHROPIC_API_KEY = undefined;
  sandbox.settings({ agents: { codex: undefined, gemini: undefined, opencode: undefined } });
  await openAgents(page, holdfast);
  await button(page, "Sign in to Claude").click();
  await button(page, "Continue with API key").click();
  await page.keyboard.type(" sk-typed ");
  await page.keyboard.press("Enter");
  await expect(row(page, "Claude")).toContainText("Signed in");
  expect(await keyOf("claude")).toBe("sk-typed");

  await choose(page, "More for Claude", "Forget key");
  await expect(row(page, "Claude")).toContainText("Signed out");
  expect(await keyOf("claude")).toBe("");
});

test("an install from the registry shows its progress, also after a reload", async ({
  page,
  holdfast,
  registry,
  script,
}) => {
  const [bytes, halfway] = [registry.archive("acme.tgz", { acme: script }), gate()];
  const half = Math.ceil(bytes.length / 2);
  const archive = registry.serve("/acme.tgz", async (response) => {
    response.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, half));
    await halfway.pass();
    response.end(bytes.subarray(half));
  });
  registry.listBinary(archive);
  await openAgents(page, holdfast);
  await expect(row(page, "Node.js")).toBeVisible();
  expect(registry.asked).toEqual([]);

  await button(page, "Browse the registry").click();
  await button(page, "Install Acme").click();
  await expect(page.getByRole("dialog").getByRole("progressbar")).toHaveAttribute("value", "0.5");
  await page.reload();
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", "0.5");
  halfway.open();
  await expect(row(page, "Acme")).toContainText("Found");
});

test("an install that fails after the user has moved on is still reported, also after a reload", async ({
  page,
  holdfast,
  registry,
}) => {
  const failing = gate();
  registry.listBinary(
    registry.serve("/acme.tgz", (response) => failing.pass().then(() => response.writeHead(500).end())),
  );
  await openAgents(page, holdfast);
  await button(page, "Browse the registry").click();
  await button(page, "Install Acme").click();
  await failing.reached();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  failing.open();
  const failure = (place) => place.getByText("Acme was not installed.");
  await expect(failure(page.locator(".toast"))).toContainText("the server answered 500");
  await page.reload();
  await expect(failure(row(page, "acme"))).toContainText("the server answered 500");
});

test("an agent is added by its command, mended and removed", async ({ page, holdfast, sandbox, fake }) => {
  sandbox.settings({ agents: undefined });
  await openAgents(page, holdfast);
  await button(page, "Add by command").click();
  await page.getByRole("textbox", { name: "Name" }).fill("<b>Mine</b>");
  await page.getByRole("textbox", { name: "Command" }).fill("no-such-agent 'open");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("a quote that is never closed");
  await page.getByRole("textbox", { name: "Command" }).fill("no-such-agent");
  await button(page, "Save").click();
  const mine = row(page, "<b>Mine</b>");
  await expect(mine).toContainText("Does not start");

  await choose(page, "More for <b>Mine</b>", "Command and protocol…");
  await page.getByRole("textbox", { name: "Command" }).fill(fake.command);
  await button(page, "Save").click();
  await expect(mine).toContainText("Found");
  await choose(page, "More for <b>Mine</b>", "Remove…");
  await button(page, "Remove").click();
  await expect(mine).toBeHidden();
});

test("a session made in Claude's own program is imported and opened", async ({ page, holdfast, sandbox, model }) => {
  sandbox.settings({ agents: { codex: undefined, gemini: undefined, opencode: undefined } });
  model.on("Made outside", "Noted outside.");
  await sandbox.spawn("sh", ["-c", `${agents.claude.command} --cli -p "Made outside"`]).exited;
  await openAgents(page, holdfast);
  await choose(page, "More for Claude", "Import sessions…");
  await page.getByRole("button", { name: /^Import / }).click();
  await expect(transcript(page)).toContainText(/Made outside[^]*Noted outside\./);
});

test("the set-up screens are accessible in both themes, and fit 400 px", async ({ page, holdfast, sandbox }) => {
  sandbox.settings({ agents: undefined });
  const { origin } = await open(page, holdfast);
  await page.setViewportSize({ width: 400, height: 800 });
  for (const [route, last] of Object.entries({ new: "OpenCode", agents: "Git", settings: "Frame log" })) {
    await page.goto(`${origin}/#/${route}`);
    await expect(row(page, last)).toBeVisible();
    await expectAccessible(page);
    expect(await row(page, last).evaluate((it) => it.getBoundingClientRect().right)).toBeLessThanOrEqual(400);
  }
});
