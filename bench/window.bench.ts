import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../tests/harness/sandbox.ts";
import { until } from "../tests/harness/wait.ts";
import { median, medians, percentile, report } from "./figures.ts";
import type { Frames } from "./probes.ts";
import { bench, closeWindows, launch, shown, stored } from "./rig.ts";
import { endOf, inTranscript } from "./screen.ts";
import { memoryMiB, pagePids, percentOfACore, windowPids } from "./usage.ts";

/** Long enough for a window to have drawn all that it will, and to have come to rest. */
const SETTLING_MS = 4000;

/** How Holdfast draws where there is no GPU. An empty window that does the same is the harder comparison. */
const NO_COMPOSITOR = { WEBKIT_DISABLE_DMABUF_RENDERER: "1" };

const emptyWindow = (sandbox: Sandbox, programs: string, env = {}) =>
  sandbox.spawn(`${programs}/examples/empty-window`, [], { env });

/** The same picture, but for the shading of edges, and as many pixels as a blinking caret has. */
function alike(a: Buffer, b: Buffer) {
  const STRIP = 4096;
  // The window manager sometimes misses the icon in the title bar, which ends at this line of the display.
  const BELOW_TITLE = 90 * 1440 * 4;
  let differing = 0;
  for (let start = BELOW_TITLE; start < a.length && differing < 100; start += STRIP) {
    const end = Math.min(a.length, start + STRIP);
    if (a.compare(b, start, end, start, end) === 0) continue;
    for (let at = start; at < end; at += 4) if (Math.abs(a.readUInt8(at) - b.readUInt8(at)) > 32) differing++;
  }
  return differing < 100;
}

bench(
  "start: until the display shows the finished window",
  async ({ desktop, framebuffer, holdfast, sandbox, programs }) => {
    /** A first start, which is not timed, shows what the finished window looks like. */
    async function starter(start: () => unknown, after: () => unknown = () => {}) {
      const bare = readFileSync(framebuffer);
      start();
      await sleep(SETTLING_MS);
      const finished = readFileSync(framebuffer);
      if (alike(finished, bare)) throw new Error("No window has appeared.");
      const close = async () => (await closeWindows(sandbox), await after(), await sleep(300));
      await close();
      return async () => {
        const began = performance.now();
        start();
        while (!alike(readFileSync(framebuffer), finished)) {
          if (performance.now() - began > 10_000) {
            writeFileSync(bench.info().outputPath("first.xwd"), finished);
            copyFileSync(framebuffer, bench.info().outputPath("later.xwd"));
            throw new Error("The window did not look as it did at its first start. Both pictures are kept.");
          }
          await sleep(15);
        }
        const ms = performance.now() - began;
        await close();
        return ms;
      };
    }
    const ms = await medians(5, {
      empty: await starter(() => emptyWindow(sandbox, programs)),
      uncomposited: await starter(() => emptyWindow(sandbox, programs, NO_COMPOSITOR)),
      holdfast: await starter(
        () => desktop.run(),
        () => holdfast.stopHost(),
      ),
    });
    report("start: an empty Tauri window", ms.empty, "ms");
    report("start: an empty window with no compositor", ms.uncomposited, "ms");
    report("start: Holdfast, with no host running", ms.holdfast, "ms");
    report("start: against the empty window", ms.holdfast / ms.empty, "x", { atMost: 1.25 });
    report("start: against that with no compositor", ms.holdfast / ms.uncomposited, "x");
  },
);

bench("screen: a flood, to its end on screen", async ({ holdfast, window }) => {
  const ms = await median(3, async () => window.stream(await shown(holdfast, window), "flood 20000"));
  report("flood 20000: end on screen", ms, "ms");
});

bench("reopen: 10,000 items, and their memory", async ({ desktop, holdfast, sandbox, programs }) => {
  const [short, long] = [await stored(holdfast, "history 100"), await stored(holdfast, "history 10000")];
  await holdfast.stopHost();
  async function emptyMemory(env = {}) {
    emptyWindow(sandbox, programs, env);
    await sleep(SETTLING_MS);
    const memory = { all: memoryMiB(windowPids(sandbox)), page: memoryMiB(pagePids(sandbox)) };
    await closeWindows(sandbox);
    return memory;
  }
  const [empty, uncomposited] = [await emptyMemory(), await emptyMemory(NO_COMPOSITOR)];

  const window = await launch(desktop);
  report("reopen 10,000 items: first after a restart", await window.reopen(long, endOf("history 10000")), "ms");
  report("reopen 10,000 items: unfold them", await window.time({ click: "Worked" }, inTranscript("Step 2")), "ms");
  await sleep(SETTLING_MS);
  report("memory: the window, 4 s after unfolding them", memoryMiB(windowPids(sandbox)), "MiB");
  await sleep(11_000);
  const [windows, host] = [memoryMiB(windowPids(sandbox)), memoryMiB([(await holdfast.api()).hostPid])];
  report("memory: an empty Tauri window", empty.all, "MiB");
  report("memory: an empty window with no compositor", uncomposited.all, "MiB");
  report("memory: the window, after 15 s", windows, "MiB");
  report("memory: the host", host, "MiB", { atMost: 25 });
  report("memory: both, over the empty window", windows + host - empty.all, "MiB", { atMost: 100 });
  report("memory: both, over that with no compositor", windows + host - uncomposited.all, "MiB");
  report("memory: of that, in the page's process", memoryMiB(pagePids(sandbox)) - uncomposited.page, "MiB");

  const ms = await medians(7, {
    short: () => window.reopen(short, endOf("history 100")),
    long: () => window.reopen(long, endOf("history 10000")),
  });
  report("reopen 100 items", ms.short, "ms");
  report("reopen 10,000 items", ms.long, "ms");
  report("reopen 10,000 items: against 100", ms.long / ms.short, "x", { atMost: 1.5 });
});

function reportFrames(what: string, { intervals, work }: Frames) {
  report(`${what}: script and layout, p95`, percentile(work, 95), "ms", { atMost: 20 });
  report(`${what}: script and layout, most`, percentile(work, 100), "ms", { atMost: 50 });
  report(`${what}: frame to frame, p95`, percentile(intervals, 95), "ms");
}

bench("frames: streaming, and typing meanwhile", async ({ desktop, holdfast, window }) => {
  const session = await shown(holdfast, window);
  await window.stream(session, "history 10000");
  reportFrames("100 chunks a second", await window.frames(() => window.stream(session, "flood 600 100")));

  const typed = "the quick brown fox jumps over the lazy dog and types on";
  async function type() {
    await desktop.tool("xdotool", "type", "--delay", "150", typed);
    await until(() => window.evaluate((typed) => document.querySelector("textarea")?.value === typed, typed));
  }
  const { keys } = await window.frames(() => Promise.all([window.stream(session, "flood 500 100"), type()]));
  report("typing meanwhile: key to frame, median", percentile(keys, 50), "ms");
  report("typing meanwhile: key to frame, p95", percentile(keys, 95), "ms");
});

bench("holding: processor time while a task runs", async ({ holdfast, sandbox, window }) => {
  const session = await shown(holdfast, window);
  await window.stream(session, "tasks 1");
  await session.holding(1);
  const secondMinute = sleep(61_000);
  const { hostPid } = await holdfast.api();
  async function measure(when: string) {
    const [host, windows] = await Promise.all([
      percentOfACore([hostPid], 15_000),
      percentOfACore(windowPids(sandbox), 15_000),
    ]);
    report(`holding, ${when}: host, of one core`, host, "%", { atMost: 0.2 });
    report(`holding, ${when}: window, of one core`, windows, "%", { atMost: 1 });
  }
  await sleep(SETTLING_MS);
  // The task's clock counts seconds in its first minute only.
  await measure("first minute");
  await secondMinute;
  await measure("from then on");
});
