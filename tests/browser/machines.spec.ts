import { expect, until } from "../harness/index.ts";
import { copied, startOn, test } from "../machines/index.ts";
import { requireSignIn } from "../setup/sign-in.ts";
import { activity, button, choose, expectAccessible, faultsOf, messageBox, open } from "./view.ts";
import { region, send, sessionList, transcript } from "./view.ts";

test("a machine is added in the window, and a session is started in one of its folders", async ({
  page,
  holdfast,
  machines,
  fake,
}) => {
  const faults = faultsOf(page);
  const server = await machines.prepare("gpu");
  server.sandbox.write(`${server.sandbox.home}/trainer/sweep.py`, "");
  server.sandbox.settings({ agents: { theirs: { name: "Only there", command: fake.command } } });
  fake.on("Sweep", (agent) => agent.startTask("sweep", "Run the sweep"));
  await open(page, holdfast);
  await expect(page.getByRole("combobox", { name: "Machine" })).toBeHidden();

  await sessionList(page).getByRole("link", { name: "Machines" }).click();
  await button(page, "Add a machine").waitFor();
  await button(page, "Add a machine").click();
  await page.getByRole("textbox", { name: "SSH destination" }).fill("gpu");
  await button(page, "Add").click();
  const row = page.getByRole("listitem", { name: "gpu" });
  await expect(row).toContainText("connected");
  await button(row, "New session").click();

  await button(page, "Browse…").click();
  await button(page, "trainer").click();
  await expect(page.getByRole("dialog")).toContainText(`${server.sandbox.home}/trainer`);
  await button(page, "Use this folder").click();
  await page.getByRole("radio", { name: "Only there" }).check();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "plan.txt", mimeType: "text/plain", buffer: Buffer.from("Plan") });
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("plan.txt");
  await messageBox(page).pressSequentially("Sweep @swe");
  await page.getByRole("option", { name: "sweep.py" }).click();
  await expectAccessible(page);
  await button(page, "Start").click();

  await expect(activity(page)).toContainText("Waiting on background task (1)");
  await expect(sessionList(page).getByRole("heading", { name: "trainer · gpu" })).toBeVisible();
  expect(JSON.stringify(fake.calls("session/prompt"))).toMatch(/plan\.txt[^]*trainer\/sweep\.py/);
  await button(page, "Stop Run the sweep").click();
  await expect(activity(page)).toBeHidden();
  expect(faults).toEqual([]);
});

test("the nudge signs an agent in on the session's own machine", async ({ page, holdfast, machines, fake }) => {
  const server = await machines.add("gpu");
  requireSignIn(fake, server.sandbox);
  await open(page, holdfast, await startOn(holdfast, server, "Hello"));
  await button(page, "Sign in to Fake").click();
  await page.getByRole("dialog").getByRole("button", { name: "Device code" }).click();
  await expect(page.getByRole("dialog")).toContainText("Code:");
  await page.keyboard.type("4711\n");
  await expect(transcript(page)).toContainText("OK.");
  expect(server.sandbox.has("../home/token")).toBe(true);
});

test("a machine that is down says why, and is mended or removed from its row", async ({ page, holdfast, machines }) => {
  const [bare, locked] = [await machines.prepare("bare"), await machines.prepare("locked")];
  bare.uninstall();
  locked.sandbox.write("../authorized_keys", "");
  for (const name of ["bare", "locked"]) await holdfast.cli("machines", "add", name, name);
  await open(page, holdfast);
  await sessionList(page).getByRole("link", { name: "Machines 2 down" }).click();
  const row = (name: string) => page.getByRole("listitem", { name });
  await expect(row("locked")).toContainText("locked refused the login");
  await expect(row("bare")).toContainText("Holdfast is not installed on bare");
  await expectAccessible(page);

  await button(page, "Copy Holdfast over").click();
  await expect(row("bare")).toContainText("connected");
  await button(page, "Add a machine").click();
  await page.getByRole("textbox", { name: "SSH destination" }).fill("bare");
  await button(page, "Add").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("There is a machine called bare already");
  await button(page, "Cancel").click();
  await button(page, "Remove locked").click();
  await button(page, "Remove").click();
  await expect(row("locked")).toBeHidden();
});

test("with the machine down, the copy is drawn with its age and a message waits", async ({
  page,
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Train", (agent) => {
    agent.startTask("train", "Train the model");
    agent.output("train", "epoch 1\n");
    agent.say("Training has begun.");
  });
  const session = await startOn(holdfast, server, "Train it");
  await session.holding();
  await server.copiedWhole(session.id);
  await open(page, holdfast, session);
  await expect(activity(page)).toContainText("Waiting on background task");

  server.cut();
  await expect(region(page, "Copy")).toContainText(/gpu cannot be reached[^]*a copy from moments ago/);
  await expect(activity(page)).toBeHidden();
  await messageBox(page).fill("Then evaluate");
  await until(async () => (await session.call("get_draft")).text);
  await page.clock.install({ time: Date.now() + 3.5 * 3_600_000 });
  await page.reload();
  await expect(region(page, "Copy")).toContainText("a copy from 3h ago");
  await expect(transcript(page)).toContainText(/last seen running[^]*epoch 1[^]*Training has begun/);
  await expect(messageBox(page)).toHaveValue("Then evaluate");
  await send(page, "Then evaluate");
  await expect(region(page, "Queue")).toContainText("Then evaluate");
  await expectAccessible(page);

  server.plug();
  await expect(transcript(page)).toContainText(/Then evaluate[^]*OK\./, { timeout: 45_000 });
  await expect(region(page, "Copy")).toBeHidden();
  await expect(region(page, "Queue")).toBeHidden();
  await expect(button(page, "Stop Train the model")).toBeVisible();
  expect(fake.calls("session/prompt")).toHaveLength(2);
});

test("a reader far up in a session that is recreated ends on the new rows", async ({
  page,
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  fake.on("Old", (agent) => {
    agent.update("available_commands_update", { availableCommands: [{ name: "old-command", description: "" }] });
    agent.state("idle");
  });
  const session = await startOn(holdfast, server, "Old question");
  await session.settled();
  const agent = await fake.session();
  for (let count = 0; count < 200; count++) agent.say(`Old answer ${count}`, `m${count}`);
  await session.says("Old answer 199");
  await session.settled();
  await open(page, holdfast, session);
  await expect(transcript(page)).toContainText("Old answer 199");
  server.holdBack("load_rows");
  await transcript(page).hover();
  await until(async () => (await page.mouse.wheel(0, -3000), server.asked("load_rows").length));

  await server.shutDown();
  server.takeDatabase();
  const successor = await server.holdfast.start("New question", { agent: "fake" });
  await successor.settled();
  await server.shutDown();
  server.renameSession(successor.id, session.id);
  await expect(transcript(page)).toContainText("Old answer");
  server.forgetTraffic();
  await machines.bringBack(server);

  await expect(transcript(page)).toContainText(/New question[^]*OK\./);
  await expect(transcript(page)).not.toContainText("Old");
  await messageBox(page).pressSequentially("/");
  await expect(page.getByRole("option", { name: "old-command" })).toBeHidden();
  expect([server.attaches(), server.asked("load_rows")]).toEqual([1, []]);
});

test("the copy of a lost session can be read and deleted, and takes no message", async ({
  page,
  holdfast,
  machines,
}) => {
  const server = await machines.add("gpu");
  const session = await startOn(holdfast, server, "Remember this");
  await session.settled();
  await copied(holdfast, "OK");
  await open(page, holdfast, session);
  await server.shutDown();
  server.takeDatabase();
  await machines.bringBack(server);

  await expect(region(page, "Copy")).toContainText("gpu no longer has this session");
  await expect(transcript(page)).toContainText("Remember this");
  await expect(messageBox(page)).toBeHidden();
  await choose(page, "Session menu", "Delete…");
  await button(page, "Delete").click();
  await expect(sessionList(page)).toContainText("No sessions yet");
});

test("a second Start, after the link dropped with the answer to the first, starts no second session", async ({
  page,
  holdfast,
  machines,
  fake,
}) => {
  const server = await machines.add("gpu");
  await (await startOn(holdfast, server, "Hello")).settled();
  server.sandbox.settings({ agents: { theirs: { name: "Only there", command: fake.command } } });
  await open(page, holdfast);
  await sessionList(page).getByRole("link", { name: "Machines" }).click();
  await button(page.getByRole("listitem", { name: "gpu" }), "New session").click();
  await page.getByRole("radio", { name: "Only there" }).check();
  await messageBox(page).fill("Only once");
  server.freeze("answers");
  await button(page, "Start").click();
  await until(() => fake.calls("session/prompt").length === 2);
  server.cut();
  await expect(page.getByText("the session may have started there")).toBeVisible();

  await machines.bringBack(server);
  await button(page, "Start").click();
  await expect(transcript(page)).toContainText("Only once");
  expect(await server.holdfast.json("list")).toHaveLength(2);
});
