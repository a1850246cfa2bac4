import { readFileSync } from "node:fs";
import { expect, until } from "../harness/index.ts";
import { test } from "./desktop.ts";

const QUIT_DIALOG = { leave: 1, stop: 2, cancel: 3 };

async function holding(holdfast, fake, title: string) {
  fake.on("Start", (agent) => agent.startTask("build", "Run the build"));
  const session = await holdfast.start("Start", { agent: "fake", permissions: "ask" });
  await session.holding();
  await holdfast.ok("rename", session.id, title);
  return { session, agent: await fake.session() };
}

test("a session that is not in front raises a notification, as plain text", async ({ desktop, holdfast, fake }) => {
  const front = await holding(holdfast, fake, "In front");
  const behind = await holding(holdfast, fake, "Behind");
  const app = await desktop.launch();
  await app.click("In front");
  await app.shows("Waiting on background task (1)");
  await desktop.focus((await desktop.windows(1))[0]);
  await app.hasFocus();

  void front.agent.ask("Seen already?");
  await app.shows("Seen already?");
  void behind.agent.ask("Run <b>this</b> & that?");
  await until(() => desktop.notifications.length);
  expect(desktop.notifications).toEqual([
    {
      title: expect.stringContaining("Behind"),
      body: expect.stringContaining("Run &lt;b&gt;this&lt;/b&gt; &amp; that?"),
    },
  ]);

  await front.session.answer();
  await app.inNewWindow(() => app.invoke("open_window", { sessionId: null }));
  await desktop.focus((await desktop.windows(2))[1]);
  await app.hasFocus();
  void front.agent.ask("And now?");
  await until(() => desktop.notifications.some(({ body }) => body.includes("And now?")));
});

test("the settings turn notifications off", async ({ desktop, holdfast, fake, sandbox }) => {
  const { session, agent } = await holding(holdfast, fake, "Behind");
  sandbox.settings({ notifications: false });
  const app = await desktop.launch();
  await app.shows("Waiting on 1 task");
  void agent.ask("Unannounced?");
  await app.shows((await session.until(({ requests }) => requests.length)).session.statusLine);
  await session.answer();

  sandbox.settings({ notifications: true });
  void agent.ask("Announced?");
  await until(() => desktop.notifications.length);
  expect(desktop.notifications).toMatchObject([{ body: expect.stringContaining("Announced?") }]);
});

test("quitting with work running can be cancelled, or stop the work", async ({ desktop, holdfast, fake }) => {
  const { session } = await holding(holdfast, fake, "Nightly build");
  await (await desktop.launch()).shows("Nightly build");
  const [window] = await desktop.windows(1);
  const quit = async (button: number) => {
    await desktop.close(window);
    const [, dialog] = await desktop.windows(2);
    expect(dialog.title).toBe("Work is still running");
    await desktop.choose(dialog, button, 3);
  };

  await quit(QUIT_DIALOG.cancel);
  await desktop.windows(1);
  expect((await session.show()).hold.holding).toBe(true);

  await quit(QUIT_DIALOG.stop);
  await until(() => desktop.pids.length === 0);
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
});

test("with no work it quits at once, and comes back at the same size and place", async ({ desktop }) => {
  const first = desktop.run();
  const [{ id, x }] = await desktop.windows(1);
  await desktop.tool("wmctrl", "-ir", id, "-e", "0,200,150,700,500");
  const [moved] = await until(
    () => desktop.windows(1),
    ([now]) => now.width === 700 && now.x !== x,
  );
  await desktop.close(moved);
  expect((await first.exited).status).toBe(0);

  desktop.run();
  await expect.poll(() => desktop.windows(1)).toMatchObject([{ x: moved.x, y: moved.y, width: 700, height: 500 }]);
});

test("a second launch opens a window in the first, unless it has its own data folder", async ({
  desktop,
  sandbox,
  holdfast,
}) => {
  desktop.run();
  await desktop.windows(1);
  expect((await desktop.run().exited).status).toBe(0);
  await desktop.windows(2);
  // A child that the app is starting has the same command for a moment.
  await expect.poll(() => desktop.pids).toHaveLength(1);

  const env = { HOLDFAST_HOME: `${sandbox.root}/other` };
  const other = desktop.run(env);
  await desktop.close((await desktop.windows(3))[2]);
  expect((await other.exited).status).toBe(0);
  await holdfast.spawn(["host", "stop"], { env }).exited;
});

test("the window survives a reload and the death of the host, and says what ended", async ({
  desktop,
  holdfast,
  fake,
}) => {
  const { session } = await holding(holdfast, fake, "Nightly build");
  const app = await desktop.launch();
  await app.click("Nightly build");
  await app.evaluate(() => ((document.body.innerText = ""), location.reload()));
  await app.shows("Waiting on background task (1)");

  await holdfast.killHost();
  await app.shows((await session.settled()).nudge.text);
  await expect.poll(() => app.text()).not.toContain("Waiting on background task");
});

test("the three named commands reach the host", async ({ desktop, holdfast, fake }) => {
  const { session, agent } = await holding(holdfast, fake, "Nightly build");
  agent.startTask("bench", "Run the benchmarks");
  await session.holding(2);
  const app = await desktop.launch();
  const invoke = (command: string, more = {}) => app.invoke(command, { params: { sessionId: session.id, ...more } });

  await invoke("stop_session_async_task", { taskId: "bench" });
  await expect
    .poll(() => invoke("get_session_background_hold"))
    .toMatchObject({ holding: true, tasks: [{ id: "build" }] });
  await invoke("cancel_session", { scope: "everything" });
  expect((await session.settled()).session.completionReason).toBe("hold_stopped");
  expect(await invoke("cancel_session", { sessionId: "gone" })).toMatchObject({ refused: { code: "not_found" } });
});

test("a page gets no inline script, plugin, other page or link of another kind", async ({ desktop, sandbox }) => {
  sandbox.write(`${sandbox.root}/bin/xdg-open`, `#!/bin/sh\necho "$1" >> '${sandbox.project}/opened'\n`, 0o755);
  sandbox.env.PATH = `${sandbox.root}/bin:${sandbox.env.PATH}`;
  const app = await desktop.launch();
  const inlineScript = () => {
    document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    return "ran" in window;
  };
  expect(await app.evaluate(inlineScript)).toBe(false);
  const notes = sandbox.write("notes.txt", "Notes");
  expect(await app.invoke("plugin:opener|open_path", { path: notes })).toEqual({
    refused: expect.stringContaining("not allowed"),
  });

  await app.evaluate((url) => void (location.href = url), sandbox.env.ANTHROPIC_BASE_URL);
  expect(await app.invoke("open_link", { url: `file://${notes}` })).toMatchObject({ refused: { code: "invalid" } });
  await app.invoke("open_link", { url: "https://docs.test/page" });
  await expect.poll(() => sandbox.has("opened") && sandbox.read("opened")).toBe("https://docs.test/page\n");
  expect(await app.evaluate(() => location.protocol)).toBe("tauri:");
});

test("the native clipboard's image and the folder dialog reach the page", async ({ desktop, sandbox }) => {
  const app = await desktop.launch();
  expect(await app.invoke("read_clipboard_image")).toBeNull();
  const icon = `${import.meta.dirname}/../../src-tauri/app/icons/128x128.png`;
  await desktop.copy("image/png", icon);
  const pasted = Buffer.from(await app.invoke("read_clipboard_image"), "base64");
  // The signature, the width and the height.
  expect(pasted.subarray(0, 24)).toEqual(readFileSync(icon).subarray(0, 24));

  const picked = app.invoke("pick_folder", { start: sandbox.project });
  const [, dialog] = await desktop.windows(2);
  await desktop.focus(dialog);
  await desktop.tool("xdotool", "key", "alt+o");
  expect(await picked).toBe(sandbox.project);
});
