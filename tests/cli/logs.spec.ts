import { readdirSync, statSync } from "node:fs";
import { expect, test } from "../harness/index.ts";

const MIB = 1 << 20;

test("a full log makes way for a new one, and only one older log is kept", async ({ holdfast, sandbox }) => {
  const logs = `${sandbox.data}/logs`;
  const full = "An earlier line\n".repeat(MIB / 8);
  sandbox.write(`${logs}/host.log`, full);
  sandbox.write(`${logs}/host.log.1`, "The oldest line\n");
  await holdfast.api();
  await expect.poll(() => statSync(`${logs}/host.log`, { throwIfNoEntry: false })?.size).toBeLessThan(MIB);
  await expect.poll(() => sandbox.peek(`${logs}/host.log`)).toContain("is listening");
  expect(readdirSync(logs)).toEqual(["host.log", "host.log.1"]);
  expect(sandbox.read(`${logs}/host.log.1`) === full).toBe(true);
});

test("the frame log keeps its latest frames whole, and goes with its session", async ({ holdfast, sandbox, fake }) => {
  const frames = `${sandbox.data}/logs/frames`;
  fake.on("Go", (agent) => {
    for (let sent = 0; sent < 40; sent++) agent.updateTool("big", { _meta: { padding: "x".repeat(MIB) } });
    agent.say("The last word");
  });
  const session = await holdfast.start("Go", { agent: "fake" });
  await session.settled();
  const parts = readdirSync(frames);
  expect(parts).toEqual([`${session.id}.jsonl`, `${session.id}.jsonl.1`]);
  for (const part of parts) expect(statSync(`${frames}/${part}`).size).toBeLessThan(18 * MIB);
  const latest = sandbox
    .read(`${frames}/${parts[0]}`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(latest.map(({ frame }) => frame.params?.update?.content?.text)).toContain("The last word");

  await holdfast.ok("delete", session.id);
  expect(readdirSync(frames)).toEqual([]);
});
