import { expect, test, until } from "../harness/index.ts";
import { secondView } from "./view.ts";

async function openSettings(page, url: string) {
  await page.goto(url);
  await page.getByRole("link", { name: "Settings" }).click();
}

test("every setting is saved to the file as it is changed", async ({ page, holdfast, sandbox }) => {
  const file = sandbox.write(`${sandbox.data}/settings.toml`, "");
  await openSettings(page, (await holdfast.serve()).url);
  const field = (name: string) => page.getByRole("listitem", { name, exact: true }).getByLabel(name);
  const typed = [
    ["Editor", "subl", 'editor = "subl"'],
    ["Registry", "~/agents.json", 'registry = "~/agents.json"'],
    ["Longest wait", "2h", 'cap = "2h"'],
    ["Warning before the end", "10m", 'cap_warning = "10m"'],
    ["Time to finish", "30s", 'cap_grace = "30s"'],
    ["Wait for a continuation", "3s", '\ngrace = "3s"'],
    ["Quiet time", "500ms", 'debounce = "500ms"'],
    ["Pause in a goal", "1s", 'goal_pause = "1s"'],
    ["Keep agents warm for", "1h", 'warm_for = "1h"'],
    ["Warm agents", "5", "warm_sessions = 5"],
  ];
  for (const [name, text] of typed) await field(name).fill(text);
  await field("Notifications").uncheck();
  await field("Frame log").check();
  await field("Default agent").selectOption("Demo");
  await field("Requests outside a turn").selectOption("Deny");
  const chosen = ["notifications = false", "frame_log = true", 'default_agent = "demo"', 'out_of_turn = "deny"'];
  for (const line of [...typed.map((it) => it[2]), ...chosen])
    await expect.poll(() => sandbox.peek(file)).toContain(line);

  await page.reload();
  for (const [name, text] of typed) await expect(field(name)).toHaveValue(text);
  await field("Longest wait").fill("");
  await field("Longest wait").press("Enter");
  await expect(field("Longest wait")).toHaveValue("24h");
});

test("the theme applies at once, in every view", async ({ page, holdfast }) => {
  await openSettings(page, (await holdfast.serve()).url);
  const other = await secondView(page);
  await page.getByRole("combobox", { name: "Theme" }).selectOption("Dark");
  for (const view of [page, other]) await expect(view.locator("body")).toHaveCSS("background-color", "rgb(23, 24, 28)");
  await page.getByRole("combobox", { name: "Theme" }).selectOption("Follow the system");
  await expect(other.locator("body")).toHaveCSS("background-color", "rgb(253, 253, 252)");
});

test("a value that is refused stays in its field, with the reason", async ({ page, holdfast }) => {
  await openSettings(page, (await holdfast.serve()).url);
  const cap = page.getByRole("listitem", { name: "Longest wait" });
  await cap.getByRole("textbox").fill("soon");
  await page.getByRole("checkbox", { name: "Notifications" }).uncheck();
  await expect(cap.getByRole("alert")).toContainText("expected a length of time");
  await expect(cap.getByRole("textbox")).toHaveValue("soon");
});

test("a mistake in the file takes the place of the form until it is mended", async ({ page, holdfast, sandbox }) => {
  const file = sandbox.write(`${sandbox.data}/settings.toml`, '\nthem = "dark"\n');
  // The screen reads the file as it opens. A late read would find it mended, and leave no button to press.
  let reads = 0;
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => (reads += Number(/"type":"reply".*"settingsPath"/.test(payload)))),
  );
  await openSettings(page, (await holdfast.serve()).url);
  await until(() => reads);
  const mistake = page.getByRole("main").getByRole("alert");
  await expect(mistake).toContainText(`${file}, line 2: unknown setting them`);
  await expect(mistake.getByRole("code").first()).toHaveText("them");
  await expect(page.getByRole("combobox")).toHaveCount(0);
  sandbox.write(file, 'theme = "dark"\n');
  await page.getByRole("button", { name: "Read it again" }).click();
  await expect(page.getByRole("combobox", { name: "Theme" })).toHaveValue("dark");
});

test("an MCP server is added, changed and removed", async ({ page, holdfast, sandbox }) => {
  const file = sandbox.write(`${sandbox.data}/settings.toml`, "");
  const click = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const fill = (name: string, text: string) => page.getByRole("dialog").getByRole("textbox", { name }).fill(text);
  await openSettings(page, (await holdfast.serve()).url);
  await click("Add a server");
  await fill("Name", "my docs");
  await fill("Command or URL", "docs --stdio");
  await fill("Environment variables", "TOKEN=a=b");
  await click("Save");
  await click("Edit my docs");
  expect(sandbox.read(file)).toBe('[mcp_servers."my docs"]\ncommand = "docs --stdio"\nenv = { TOKEN = "a=b" }\n');

  await fill("Command or URL", "http://127.0.0.1:1/mcp");
  await fill("Headers", "Authorization: Bearer b");
  await click("Save");
  await click("Remove my docs");
  expect(sandbox.read(file)).toContain('url = "http://127.0.0.1:1/mcp"\nheaders = { Authorization = "Bearer b" }\n');
  await click("Remove");
  await expect.poll(() => sandbox.peek(file)).toBe("");
});
