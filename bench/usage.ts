import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../tests/harness/sandbox.ts";

/** The kernel counts processor time in hundredths of a second. */
const TICK_MS = 10;

const sum = <T>(all: T[], read: (one: T) => number) => all.reduce((total, one) => total + read(one), 0);

/** The window's program, and the processes that WebKit runs for it. */
export const windowPids = (sandbox: Sandbox) =>
  sandbox
    .processes()
    .filter(({ command }) => /^\S*(holdfast-desktop|empty-window|WebKit\w+Process)\b/.test(command))
    .map(({ pid }) => pid);

/** The one of them that runs the page. */
export const pagePids = (sandbox: Sandbox) =>
  sandbox.processes().flatMap(({ pid, command }) => (command.includes("/WebKitWebProcess") ? [pid] : []));

/** Proportional set size: a page that is shared counts in equal parts. */
export const memoryMiB = (pids: number[]) =>
  sum(pids, (pid) => Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024);

function processorMs(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

export async function percentOfACore(pids: number[], overMs: number) {
  const before = sum(pids, processorMs);
  await sleep(overMs);
  return ((sum(pids, processorMs) - before) / overMs) * 100;
}
