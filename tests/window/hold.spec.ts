import { background, expect, shell, until } from "../harness/index.ts";
import { test } from "./desktop.ts";

const ACTIVITY = '[aria-label="Activity"]';

test("a hold is shown in two windows, outlives both, and ends in Claude's continuation", async ({
  desktop,
  holdfast,
  sandbox,
  model,
}) => {
  const build = sandbox.job("build", { before: "echo Compiling the parser" });
  model.on("Start the build", background(build.command, "Run the build"), "It is running:\n\n```sh\nmake all\n```");
  model.afterTask("Run the build", shell("touch built"), "The build passed.");

  let app = await desktop.launch();
  await app.type("Folder", sandbox.project);
  await app.click("Claude");
  await app.type("Message", "Start the build in the background");
  await app.click("Start");
  await app.click("Yes");
  const showsTheHold = async () => {
    for (const text of ["Waiting on background task (1)", "Run the build", "Compiling the parser", "Stop"]) {
      await app.shows(text, ACTIVITY);
    }
  };
  await showsTheHold();
  // Highlighting needs a worker and colours, both of which the content security policy could block.
  const colours = () =>
    new Set(
      [...document.querySelectorAll("[data-type=assistant] span[style*=color]")].map(
        (span) => getComputedStyle(span).color,
      ),
    ).size;
  await until(
    () => app.evaluate(colours),
    (count) => count > 1,
  );

  await app.click("Session menu");
  await app.inNewWindow(() => app.click("Open in new window"));
  await showsTheHold();

  const [first, second] = await desktop.windows(2);
  await desktop.close(second);
  await desktop.windows(1);
  await desktop.close(first);
  await desktop.choose((await desktop.windows(2))[1], 1, 3);
  await until(() => desktop.pids.length === 0);
  expect(build.running).toBe(true);

  const [{ id, title }] = await holdfast.json("list");
  app = await desktop.launch();
  await app.click(title);
  await showsTheHold();
  build.finish();
  await app.shows("touch built", '[aria-label^="Request:"]');
  await app.click("Yes");
  expect(await app.shows("The build passed.")).toMatch(/Continued after .Run the build.*The build passed/s);

  expect((await holdfast.session(id).settled()).session.completionReason).toBe("turn_complete");
  await until(
    () => app.text(ACTIVITY),
    (text) => !/Waiting|Thinking/.test(text),
  );
  expect(sandbox.has("built")).toBe(true);
});
