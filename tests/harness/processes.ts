import { readdirSync, readFileSync, readlinkSync } from "node:fs";

export type Process = { pid: number; parent: number; command: string };

/** A process can end, or belong to someone else, between any two reads of /proc. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(error.code)) return undefined;
    throw error;
  }
}

const proc = (pid: number, file: string) => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";

function stat(pid: number) {
  const text = proc(pid, "stat");
  const [state, parent] = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return { state, parent: Number(parent) };
}

/** A zombie has ended: in a container nothing may ever reap it. */
export const isAlive = (pid: number) => !["", "Z", "X"].includes(stat(pid).state);

export const kill = (pid: number, signal: NodeJS.Signals = "SIGKILL") => unlessGone(() => process.kill(pid, signal));

export const peakMemoryMiB = (pid: number) => Number(/VmHWM:\s*(\d+)/.exec(proc(pid, "status"))![1]) / 1024;

/** What a test started, however far it has detached: all that has its temporary folder as home or works in it. */
export function processesOf(root: string): Process[] {
  const inside = (path = "") => path.startsWith(`${root}/`);
  const home = (pid: number) => /(?:^|\0)HOME=([^\0]*)/.exec(proc(pid, "environ"))?.[1];
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && (inside(home(pid)) || inside(unlessGone(() => readlinkSync(`/proc/${pid}/cwd`)))))
    .filter(isAlive)
    .map((pid) => ({ pid, parent: stat(pid).parent, command: proc(pid, "cmdline").replaceAll("\0", " ").trim() }));
}
