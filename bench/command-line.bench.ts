import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { commandLine } from "../tests/harness/agents.ts";
import type { Sandbox } from "../tests/harness/sandbox.ts";
import { until } from "../tests/harness/wait.ts";
import { median, medians, percentile, report } from "./figures.ts";
import { AGENT, bench, folder, timeProgram, timeRun, turnEnded } from "./rig.ts";
import { percentOfACore } from "./usage.ts";

function acpx(sandbox: Sandbox, ...args: string[]) {
  const packages = `${folder("BENCH_PEERS")}/node_modules`;
  const agent = ["--agent", commandLine(...AGENT)];
  return sandbox.spawn(`${packages}/.bin/node`, [`${packages}/acpx/dist/cli.js`, ...agent, ...args]);
}

const timeAgent = (sandbox: Sandbox, prompt: string) => timeProgram(() => sandbox.spawn(AGENT[0], [AGENT[1], prompt]));

function compare(prompt: string, ms: { agent: number; acpx: number; holdfast: number }, peer: string, atLeast: number) {
  report(`${prompt}: the agent alone`, ms.agent, "ms");
  report(`${prompt}: ${peer}`, ms.acpx, "ms");
  report(`${prompt}: holdfast run`, ms.holdfast, "ms");
  report(`${prompt}: faster than acpx by`, ms.acpx / ms.holdfast, "x", { atLeast });
}

for (const { name, prompt, runs, atLeast } of [
  { name: "hello", prompt: "hello", runs: 5, atLeast: 4 },
  { name: "flood", prompt: "flood 100000", runs: 3, atLeast: 3 },
]) {
  bench(`${name}: one prompt, with no host running`, async ({ holdfast, sandbox }) => {
    const ms = await medians(runs, {
      agent: () => timeAgent(sandbox, prompt),
      acpx: () => timeProgram(() => acpx(sandbox, "exec", prompt)),
      holdfast: () => timeRun(holdfast, prompt).finally(() => holdfast.stopHost()),
    });
    compare(prompt, ms, "acpx exec, storing nothing", atLeast);
  });
}

bench("history: 10,000 items, stored", async ({ holdfast, sandbox }) => {
  const prompt = "history 10000";
  const agent = await median(3, () => timeAgent(sandbox, prompt));
  const ours = await median(3, () => timeRun(holdfast, prompt).finally(() => holdfast.stopHost()));
  await timeProgram(() => acpx(sandbox, "sessions", "new"), "");
  const theirs = await timeProgram(() => acpx(sandbox, "--ttl", "1", "prompt", prompt));
  await timeProgram(() => acpx(sandbox, "sessions", "close"), "");
  compare(prompt, { agent, acpx: theirs, holdfast: ours }, "acpx prompt, stored (one run)", 20);
});

bench("stop: while 50 sessions stream", async ({ holdfast, sandbox }) => {
  const prompt = "flood 100000 100";
  const log = (sandbox.env.CANCEL_LOG = sandbox.write(`${sandbox.root}/cancels`, ""));
  const sessions = [];
  for (let count = 0; count < 50; count++) sessions.push(await holdfast.start(prompt, { agent: "load" }));
  for (const session of sessions)
    await until(
      () => session.page({}),
      ({ rows }) => rows.some(isReply),
    );
  report("50 sessions at 100 chunks a second: host", await percentOfACore([(await holdfast.api()).hostPid], 2000), "%");

  const delays: number[] = [];
  for (const session of [...sessions, ...sessions, ...sessions, ...sessions]) {
    const sent = process.hrtime.bigint();
    await session.stop("reply");
    const arrived = await until(() => readFileSync(log, "utf8").split("\n")[delays.length] ?? "");
    delays.push(Number(BigInt(arrived) - sent) / 1e6);
    await turnEnded(session);
    await session.send(prompt);
    await sleep(20);
  }
  report("a Stop reaches its agent: median of 200", percentile(delays, 50), "ms");
  report("a Stop reaches its agent: p99", percentile(delays, 99), "ms", { atMost: 20 });
});

const isReply = ({ body }: { body: { type: string } }) => body.type === "assistant";
