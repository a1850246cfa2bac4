import { background, expect, gate, shell, test } from "../harness/index.ts";
import {
  activity,
  button,
  cable,
  choose,
  faultsOf,
  messageBox,
  open,
  region,
  secondView,
  sessionList,
  taskRow,
  transcript,
} from "./view.ts";

const allow = (page) =>
  page
    .getByRole("group", { name: /^Request/ })
    .getByRole("button", { name: /^(Yes|Allow( once)?)$/i })
    .click();

/** A session whose turn is over, with these tasks live. */
async function holding(holdfast, fake, names = ["Run the build"], options = {}) {
  fake.on("Start", (agent) => {
    for (const name of names) agent.startTask(name, name);
    agent.say("Started.");
  });
  const session = await holdfast.start("Start", { agent: "fake", ...options });
  await session.holding(names.length);
  return session;
}

test("Claude holds for a build in two views, then asks and carries on by itself", async ({
  page,
  holdfast,
  sandbox,
  model,
}) => {
  const faults = faultsOf(page);
  const build = sandbox.job("build", { before: "echo compiling", after: "exit 3" });
  const rest = gate();
  model.on("Start the build", background(build.command, "Run the build"), "Started.");
  model.afterTask("Run the build", shell("touch seen"), ["The build", rest, " has failed."]);
  await open(page, holdfast, await holdfast.start("Start the build", { permissions: "ask" }));
  await allow(page);

  const other = await secondView(page);
  for (const view of [page, other]) {
    await expect(activity(view)).toContainText("Waiting on background task (1)");
    await expect(taskRow(view, "Run the build")).toContainText("compiling");
    await expect(button(view, "Stop Run the build")).toBeEnabled();
  }

  build.finish();
  await allow(other);
  await expect(activity(page)).toContainText("Thinking…");
  await expect(button(page, "Stop reply")).toBeVisible();
  rest.open();
  for (const view of [page, other]) {
    await expect(transcript(view)).toContainText(/Continued after “Run the build”.*The build has failed\./s);
    await expect(transcript(view).getByText("exit 3", { exact: true })).toBeVisible();
    await expect(activity(view)).toHaveText("");
  }
  expect(faults).toEqual([]);
});

test("a reload and a reconnect mid-hold both show the hold as it is now", async ({ page, holdfast, fake }) => {
  const line = await cable(page);
  await open(page, holdfast, await holding(holdfast, fake, ["Build", "Tests"]));
  await page.reload();
  await expect(activity(page)).toContainText("Waiting on background task (2)");

  line.plugged = false;
  line.drop();
  await expect(page.getByRole("alert")).toContainText("Reconnecting");
  (await fake.session()).endTask("Build");
  line.plugged = true;
  await expect(activity(page)).toContainText("Waiting on background task (1)");
  await expect(taskRow(page, "Build")).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a Stop that is lost with the connection says so under the banner, in words that stay true", async ({
  page,
  holdfast,
  fake,
}) => {
  const line = await cable(page);
  await open(page, holdfast, await holding(holdfast, fake));
  line.plugged = false;
  line.drop();
  const alerts = page.getByRole("alert");
  await expect(alerts).toContainText("Reconnecting");
  await button(page, "Stop waiting").click();
  await expect(alerts).toHaveText([/Reconnecting.*cannot be reached/s, /may not have been carried out/]);
  const [banner, toast] = await alerts.evaluateAll((all) => all.map((alert) => alert.getBoundingClientRect().toJSON()));
  expect(toast.top).toBeGreaterThan(banner.bottom);

  line.plugged = true;
  await expect(alerts).toHaveText([/may not have been carried out/]);
  // It is within reach over a phone's open drawer too.
  await page.setViewportSize({ width: 400, height: 800 });
  await button(page, "Show sessions").click();
  await button(page, "Dismiss").click();
  await expect(alerts).toHaveCount(0);
});

test("a task reads Stopping… until it really ends, and its sibling carries on", async ({ page, holdfast, fake }) => {
  fake.handle("_session/async_task/stop", () => ({ stopped: true }));
  await open(page, holdfast, await holding(holdfast, fake, ["Build", "Tests"]));
  await expect(activity(page).getByRole("listitem")).toHaveText([/Build/, /Tests/]);
  await button(page, "Stop Build").click();
  await expect(taskRow(page, "Build")).toContainText("Stopping…");
  (await fake.session()).endTask("Build", "stopped");
  await expect(activity(page)).toContainText("Waiting on background task (1)");
  await expect(button(page, "Stop Tests")).toBeEnabled();
});

test("a refused Stop is a notice on its row, which goes with the row", async ({ page, holdfast, fake }) => {
  fake.handle("_session/async_task/stop", () => Promise.reject({ message: "It is writing to disk" }));
  await open(page, holdfast, await holding(holdfast, fake));
  const notice = taskRow(page, "Run the build").getByRole("status");
  await expect(notice).toBeAttached();
  await button(page, "Stop Run the build").click();
  await expect(notice).toContainText("It is writing to disk");
  await expect(button(page, "Stop Run the build")).toBeEnabled();
  (await fake.session()).endTask("Run the build");
  await expect(page.getByText("It is writing to disk")).toHaveCount(0);
});

test("Esc ends no task, Stop waiting does, and the nudge resumes in one click", async ({ page, holdfast, fake }) => {
  const session = await holding(holdfast, fake);
  await open(page, holdfast, session);
  await messageBox(page).press("Escape");
  await choose(page, "Extend", "Add 1 hour");
  await expect(activity(page)).toContainText(/24h 59m left|25h 00m left/);
  expect(fake.calls("_session/async_task/stop")).toEqual([]);

  await button(page, "Stop waiting").click();
  await expect(region(page, "Nudge")).toContainText("Run the build");
  await region(page, "Nudge").getByRole("button").click();
  await expect(transcript(page)).toContainText("OK.");
  await expect(region(page, "Nudge")).toHaveCount(0);
});

test("a kept server stays in the tray with its address, and no longer holds", async ({ page, holdfast, fake }) => {
  const session = await holding(holdfast, fake, ["Dev server"]);
  await open(page, holdfast, session);
  (await fake.session()).output("Dev server", "Listening on http://localhost:5173/\n");
  await button(page, "Keep running: Dev server").click();
  await session.settled();
  await expect(activity(page)).toContainText("Running in background");
  await expect(activity(page).getByRole("link")).toHaveAttribute("href", "http://localhost:5173/");
  await button(activity(page), "Stop everything").click();
  await expect(activity(page)).toHaveText("");
});

test("nothing is animated during a hold", async ({ page, holdfast, fake }) => {
  await open(page, holdfast, await holding(holdfast, fake));
  await expect(activity(page)).toContainText("Waiting on background task (1)");
  expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
});

test("the overview lists the work of every session, each task with its Stop", async ({ page, holdfast, fake }) => {
  const first = await holding(holdfast, fake, ["Build"]);
  await holding(holdfast, fake, ["Tests"]);
  await open(page, holdfast);
  await sessionList(page).getByRole("link", { name: "Background work" }).click();
  await button(page, "Stop Build").click();
  await first.task("Build", "stopped");
  await expect(taskRow(page, "Build")).toHaveCount(0);
  await button(page, "Stop Tests").click();
  await expect(page.getByText("Nothing is running in the background")).toBeVisible();
});

test("a helper opens its own live transcript, and so does the helper that it started", async ({
  page,
  holdfast,
  fake,
}) => {
  let nested;
  fake.on("Review", (agent) => {
    const reviewer = agent.startHelper("reviewer", "Review the code");
    reviewer.say("Reading the diff.");
    nested = reviewer.startHelper("checker", "Check the locks");
    agent.say("A helper is on it.");
  });
  await open(page, holdfast, await holdfast.start("Review", { agent: "fake" }));
  await expect(transcript(page)).toContainText("A helper is on it.");
  await expect(transcript(page)).not.toContainText("Reading the diff.");

  const own = region(page, "Helper’s transcript");
  await button(activity(page), "Open transcript of Review the code").click();
  await expect(own).toContainText("Reading the diff.");
  await own.getByRole("link", { name: /Open transcript/ }).click();
  nested.say("One lock is missing.");
  await expect(own).toContainText("One lock is missing.");
  await expect(page.getByRole("navigation", { name: "Helpers" })).toContainText(/Review the code\s*Check the locks/);
  await page.getByRole("link", { name: "Back to the session" }).click();
  await expect(transcript(page)).toBeVisible();
});

test("two requests at once show in two views, and each is answered once", async ({ page, holdfast, fake }) => {
  const session = await holding(holdfast, fake, ["Build"], { permissions: "ask" });
  await open(page, holdfast, session);
  const other = await secondView(page);
  const agent = await fake.session();
  const answers = Promise.all([agent.ask("Push it?"), agent.startHelper("tidy", "Tidy up").ask("Delete it?")]);
  const card = (view, title) => view.getByRole("group", { name: `Request: ${title}` });

  await expect(card(other, "Delete it?")).toContainText("Asked by Tidy up");
  await expect(sessionList(page)).toContainText("Needs you");
  await page.reload();
  await button(card(page, "Delete it?"), "Reject").dblclick({ delay: 150 });
  await expect(card(other, "Delete it?")).toHaveCount(0);
  await button(card(other, "Push it?"), "Allow").click();
  await expect(card(page, "Push it?")).toHaveCount(0);
  expect(await answers).toEqual(["allow", "reject"]);
  expect(fake.received.filter((frame) => frame.result?.outcome)).toHaveLength(2);
});

test("the agent's question is a form, and the answers keep their types", async ({ page, holdfast, fake }) => {
  await open(page, holdfast, await holding(holdfast, fake, ["Build"], { permissions: "ask" }));
  const agent = await fake.session();
  const properties = {
    database: { type: "string", title: "Database", enum: ["SQLite", "Postgres"] },
    workers: { type: "integer", title: "Workers" },
    seed: { type: "boolean", title: "Seed it" },
  };
  const requestedSchema = { type: "object", properties, required: ["database"] };
  const answer = agent.process.request("elicitation/create", {
    sessionId: agent.id,
    mode: "form",
    message: "How?",
    requestedSchema,
  });
  await page.getByRole("radio", { name: "Postgres" }).check();
  await page.getByRole("spinbutton", { name: "Workers" }).fill("4");
  await button(page, "Answer").click();
  expect(await answer).toMatchObject({ action: "accept", content: { database: "Postgres", workers: 4, seed: false } });
});

test("live work is only in the tray, a helper's step is its tooltip, and what cannot be stopped has no Stop", async ({
  page,
  holdfast,
  fake,
}) => {
  await open(page, holdfast, await holding(holdfast, fake));
  const agent = await fake.session();
  agent.startHelper("search", "Search the logs").tool("grep", { title: "Scan every file", status: "in_progress" });

  await expect(button(page, "Open transcript of Search the logs")).toHaveAttribute("title", "Scan every file");
  await expect(button(page, "Stop Search the logs")).toHaveCount(0);
  await expect(button(activity(page), "Stop Run the build")).toBeVisible();
  await expect(transcript(page).getByRole("button", { name: /^Stop/ })).toHaveCount(0);
  await expect(transcript(page)).not.toContainText(/Waiting on|Thinking…/);
});
