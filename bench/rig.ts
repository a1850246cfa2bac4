import { mkdtempSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { open } from "../tests/browser/view.ts";
import { commandLine } from "../tests/harness/agents.ts";
import type { Holdfast } from "../tests/harness/holdfast.ts";
import { kill } from "../tests/harness/processes.ts";
import type { Program } from "../tests/harness/program.ts";
import type { Sandbox } from "../tests/harness/sandbox.ts";
import type { Session } from "../tests/harness/session.ts";
import { until } from "../tests/harness/wait.ts";
import { test as base } from "../tests/machines/index.ts";
import { Desktop } from "../tests/window/desktop.ts";
import { END } from "./agent/loads.mjs";
import { timed } from "./figures.ts";
import { endOf, Screen } from "./screen.ts";
import { windowPids } from "./usage.ts";

export const AGENT = [process.execPath, resolve(import.meta.dirname, "agent/agent.mjs")] as const;

/** A folder that `npm run bench` has prepared. */
export function folder(name: "BENCH_PROGRAMS" | "BENCH_PEERS" | "BENCH_ZED"): string {
  const path = process.env[name];
  if (!path) throw new Error(`${name} is not set. Run the benchmarks with \`npm run bench\`.`);
  return path;
}

/** Default settings, and the load agent as `load`. */
export function equip(sandbox: Sandbox) {
  sandbox.settings({ debug: undefined, agents: { load: { name: "Load", command: commandLine(...AGENT) } } });
}

/** The time that a program takes. It counts only if the program succeeds and prints what it should. */
export function timeProgram(start: () => Program, prints = END) {
  return timed(async () => {
    const { status, stdout, stderr } = await start().exited;
    if (status !== 0 || !stdout.includes(prints)) {
      throw new Error(`It ended with ${status}, and had to print "${prints}":\n${stdout.slice(-500)}${stderr}`);
    }
  });
}

export const timeRun = (holdfast: Holdfast, prompt: string, ...flags: string[]) =>
  timeProgram(() => holdfast.spawn(["run", "--agent", "load", ...flags, prompt]));

export async function turnEnded(session: Session) {
  await until(
    () => session.state(),
    ({ session }) => !["queued", "running"].includes(session.status),
    600_000,
  );
}

/** A session whose reply to this prompt is stored. */
export async function stored(holdfast: Holdfast, prompt: string, ...args: string[]) {
  const session = await holdfast.start(prompt, { agent: "load", args });
  await turnEnded(session);
  return session;
}

/** A new session on the screen, with its agent running. */
export async function shown(holdfast: Holdfast, screen: Screen, ...args: string[]) {
  const session = await stored(holdfast, "hello", ...args);
  await screen.reopen(session, endOf("hello"));
  return session;
}

export async function closeWindows(sandbox: Sandbox) {
  for (const pid of windowPids(sandbox)) kill(pid, "SIGTERM");
  await until(() => windowPids(sandbox).length === 0);
}

export const launch = async (desktop: Desktop) => {
  const app = await desktop.launch();
  return new Screen((probe, argument) => app.evaluate(probe, argument));
};

type Fixtures = { framebuffer: string; desktop: Desktop; window: Screen; tab: Screen };

export const bench = base.extend<Fixtures>({
  programs: [({}, use) => use(folder("BENCH_PROGRAMS")), { scope: "worker" }],

  sandbox: async ({ sandbox }, use) => {
    equip(sandbox);
    await use(sandbox);
  },

  // The display's pixels, as a file. It is in memory, since Xvfb flushes it after every drawing.
  framebuffer: async ({}, use) => {
    const place = mkdtempSync("/dev/shm/holdfast-bench-");
    await use(`${place}/Xvfb_screen0`);
    rmSync(place, { recursive: true });
  },

  desktop: async ({ sandbox, programs, framebuffer }, use) => {
    const desktop = new Desktop(sandbox, `${programs}/holdfast-desktop`);
    // With Composite, what Zed draws does not reach that file.
    await desktop.start("-fbdir", dirname(framebuffer), "-extension", "Composite");
    await use(desktop);
    await closeWindows(sandbox);
  },

  window: async ({ desktop }, use) => use(await launch(desktop)),

  tab: async ({ holdfast, page }, use) => {
    await open(page, holdfast);
    await use(new Screen((probe, argument) => page.evaluate(probe as never, argument)));
  },
});
