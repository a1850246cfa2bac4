// Large replies of every shape, through each interface.
import { setTimeout as sleep } from "node:timers/promises";
import type { Holdfast } from "../tests/harness/holdfast.ts";
import { atTwoSizes, median, percentile, report } from "./figures.ts";
import { bench, equip, launch, shown, timeRun } from "./rig.ts";
import { endOf, inTranscript, type Screen } from "./screen.ts";
import { memoryMiB } from "./usage.ts";

const INPUTS = [
  { load: "message", what: "kB in a message", size: 20_000 },
  { load: "fence", what: "lines in a fence", size: 50_000 },
  { load: "table", what: "rows in a table", size: 5000 },
  { load: "diff", what: "lines in a diff", size: 50_000 },
  { load: "tools", what: "tool calls", size: 5000 },
  { load: "output", what: "lines of output", size: 500_000 },
  { load: "tasks", what: "live tasks", size: 200 },
];

async function onScreen(holdfast: Holdfast, screen: Screen, load: string, size: number, ...flags: string[]) {
  const prompt = `${load} ${size}`;
  const session = await shown(holdfast, screen, ...flags);
  const ms: Record<string, number> = {};
  const { intervals } = await screen.frames(async () => (ms["end on screen"] = await screen.stream(session, prompt)));
  ms["longest frame"] = percentile(intervals, 100);
  ms.reopen = await median(3, () => screen.reopen(session, endOf(prompt)));
  if (load === "diff") {
    await screen.time({ click: "Worked" }, inTranscript("Edit src/large.rs"));
    ms.expand = await screen.time({ click: "Edit src/large.rs" }, inTranscript("value1 ="));
  }
  if (load === "tasks") {
    const printing = await screen.frames(() => screen.stream(session, "progress 200 100"));
    ms["frame p95, printing"] = percentile(printing.intervals, 95);
  }
  await screen.leave();
  await session.call("delete_session");
  return ms;
}

for (const { load, what, size } of INPUTS) {
  bench(`inputs window ${load}`, ({ holdfast, window }) =>
    atTwoSizes(what, size, (size) => onScreen(holdfast, window, load, size)),
  );

  bench(`browser ${load}`, { tag: "@extra" }, ({ holdfast, tab }) =>
    atTwoSizes(what, size, (size) => onScreen(holdfast, tab, load, size)),
  );

  bench(`ssh ${load}`, { tag: "@extra" }, async ({ holdfast, machines, desktop }) => {
    const { sandbox } = await machines.add("far");
    equip(sandbox);
    const window = await launch(desktop);
    await atTwoSizes(what, size, (size) =>
      onScreen(holdfast, window, load, size, "--on", "far", "--cwd", sandbox.project),
    );
  });
}

bench("inputs cli", async ({ holdfast }) => {
  const { hostPid } = await holdfast.api();
  await timeRun(holdfast, "hello");
  // `run` would wait for live tasks to end.
  for (const { load, what, size } of INPUTS.filter(({ load }) => load !== "tasks")) {
    await atTwoSizes(what, size, async (size) => ({ "holdfast run": await timeRun(holdfast, `${load} ${size}`) }));
  }
  await sleep(8000);
  report("the host's memory, 8 s after all of these", memoryMiB([hostPid]), "MiB");
});
