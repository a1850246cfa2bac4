// Holdfast draws every pixel here. The targets are set against Zed with its drawing off, which spares it the lack of a GPU.
import { median, report } from "./figures.ts";
import { bench, closeWindows, launch, shown, stored } from "./rig.ts";
import { endOf, inTranscript } from "./screen.ts";
import { memoryMiB, windowPids } from "./usage.ts";
import { Zed } from "./zed.ts";

const [FLOOD, HISTORY] = ["flood 20000", "history 10000"];

bench("zed flood: to its end on screen", { tag: "@extra" }, async ({ desktop, holdfast, sandbox, window }) => {
  const ours = await median(3, async () => window.stream(await shown(holdfast, window), FLOOD));
  await closeWindows(sandbox);
  await holdfast.stopHost();
  let best = Infinity;
  for (let run = 0; run < 3; run++) {
    const zed = await Zed.start(sandbox, desktop, { drawing: false });
    await zed.write(FLOOD);
    best = Math.min(best, await zed.timeToRest());
    await zed.program.kill();
  }
  report("flood 20000: Holdfast, end on screen", ours, "ms");
  report("flood 20000: Zed with drawing off, best of three", best, "ms");
  report("flood 20000: against Zed", best / ours, "x", { atLeast: 5 });
});

bench("zed reopen: 10,000 items, just after a start", { tag: "@extra" }, async ({ desktop, holdfast, sandbox }) => {
  const session = await stored(holdfast, HISTORY);
  await holdfast.stopHost();
  const window = await launch(desktop);
  const ours = await window.reopen(session, endOf(HISTORY));
  const unfolding = await window.time({ click: "Worked" }, inTranscript("Step 2"));
  const ourMemory = memoryMiB([...windowPids(sandbox), (await holdfast.api()).hostPid]);
  await closeWindows(sandbox);
  await holdfast.stopHost();

  const zed = await Zed.start(sandbox, desktop, { drawing: false, earlier: HISTORY });
  await zed.showHistory();
  const theirs = await zed.timeToRest();
  report("reopen 10,000 items: Holdfast", ours, "ms");
  report("reopen 10,000 items: Zed with drawing off", theirs, "ms");
  report("reopen 10,000 items: against Zed", theirs / ours, "x", { atLeast: 50 });
  report("reopen 10,000 items and unfold them: against Zed", theirs / (ours + unfolding), "x");
  report("memory with them open: Holdfast's window and host", ourMemory, "MiB");
  report("memory with them open: Zed", zed.memoryMiB, "MiB");
});

// With drawing off there are no pixels, and Zed's last frame stands for the end on screen. This shows how well it does.
for (const prompt of [FLOOD, HISTORY]) {
  bench(`zed drawing ${prompt}`, { tag: "@extra" }, async ({ desktop, framebuffer, sandbox }) => {
    const zed = await Zed.start(sandbox, desktop, { earlier: prompt === HISTORY ? prompt : "" });
    await (prompt === HISTORY ? zed.showHistory() : zed.write(prompt));
    const { bar, rest } = await zed.timeToBar(framebuffer);
    report(`${prompt}: Zed drawing in software, end on screen`, bar, "ms");
    report(`${prompt}: Zed drawing in software, last frame`, rest, "ms");
  });
}
