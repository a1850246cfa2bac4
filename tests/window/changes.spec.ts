import { CART, Repository } from "../changes/repository.ts";
import { expect, until } from "../harness/index.ts";
import { test } from "./desktop.ts";

test("a turn that the app started is reviewed and undone in the real window", async ({ desktop, sandbox, fake }) => {
  const git = new Repository(sandbox);
  fake.on("Fix", (agent) => git.edit(agent, "cart.js", CART.replace("line2 = 2", "total = lock(sum)").repeat(4)));
  const app = await desktop.launch();
  await app.type("Folder", sandbox.project);
  await app.click("Fake");
  await app.type("Message", "Fix the total");
  await app.click("Start");
  await app.shows("1 file changed");
  await app.click("Changes");
  await app.shows("const total = lock(sum);", '[aria-label="Changes"]');
  await app.click("Undo all");
  await app.shows("Restore", "dialog");
  await app.click("Undo");
  await until(() => sandbox.peek("cart.js") === CART);
  await app.shows("You undid the changes");
  expect(git.sh("git status --porcelain")).toBe("");
});
