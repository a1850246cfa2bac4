import { Repository } from "../changes/repository.ts";
import { expect } from "../harness/index.ts";
import { leaveUnsent, test } from "../machines/index.ts";
import { button, expectAccessible, open, sessionList } from "./view.ts";

test("a machine's unsent messages are shown, and deleted only with a tick of their own", async ({
  page,
  holdfast,
  machines,
}) => {
  const session = await leaveUnsent(holdfast, machines, "Try a lower rate");

  await open(page, holdfast);
  await sessionList(page).getByRole("link", { name: "Machines" }).click();
  await button(page, "Remove gpu").click();
  await page.getByRole("checkbox", { name: "Delete their copies" }).check();
  await button(page, "Remove").dblclick();
  await expect(page.getByRole("dialog")).toContainText("Hello: Try a lower rate");
  expect((await session.show()).queue).toHaveLength(1);
  await expectAccessible(page);
  await page.getByRole("checkbox", { name: "Delete the unsent messages too" }).check();
  await button(page, "Remove").click();
  await expect.poll(() => holdfast.json("list")).toEqual([]);
});

for (const [place, role] of [
  ["Settings", "link"],
  ["Changes", "button"],
] as const) {
  test(`removing a worktree in ${place} says where its commits were kept`, async ({
    page,
    holdfast,
    sandbox,
    fake,
  }) => {
    const git = new Repository(sandbox);
    fake.on("Try", (agent) => git.run(agent, "git init -q trial && git -C trial commit -q --allow-empty -m Trial"));
    const session = await holdfast.start("Try", { agent: "fake", args: ["--worktree"] });
    await session.settled();

    await open(page, holdfast, session);
    await page.getByRole(role, { name: new RegExp(`^${place}`) }).click();
    await button(page, "Remove the worktree").click();
    const dialog = page.getByRole("dialog");
    await button(dialog, "Remove").click();
    await expect(dialog).toContainText("unpushed commits in trial");
    await button(dialog, "Remove all the same").click();
    await expect(button(page, "Remove the worktree")).toBeHidden();
    await expect(dialog).toContainText(`The commits of trial are kept in ${sandbox.data}/rescued/`);
    await button(dialog, "Done").click();
    await expect(dialog).toBeHidden();
  });
}
