import { copyFileSync, existsSync, linkSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test as base, expect, type TestInfo } from "@playwright/test";
import { FakeAgent } from "./fake/agent.ts";
import { readFrames, schemaFaults } from "./frames.ts";
import { Holdfast } from "./holdfast.ts";
import { Model } from "./model/model.ts";
import { kill } from "./processes.ts";
import type { Program } from "./program.ts";
import { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

export { expect };
export { agents, commandLine } from "./agents.ts";
export { message } from "./api.ts";
export { TITLE } from "./model/provider.ts";
export * from "./model/steps.ts";
export { isAlive, kill, peakMemoryMiB } from "./processes.ts";
export { gate, until } from "./wait.ts";

const BUILT = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "debug");

type Fixtures = { model: Model; sandbox: Sandbox; holdfast: Holdfast; fake: FakeAgent };

/** Every test with a sandbox also fails if it leaves a process, reaches beyond loopback or sends an invalid frame. */
export const test = base.extend<Fixtures, { programs: string }>({
  // The folder with both programs, linked so that a build during the run does not swap them.
  programs: [
    async ({}, use) => {
      if (!existsSync(`${BUILT}/holdfast`)) throw new Error("holdfast is not built. Run `npm test`, which builds it.");
      const folder = mkdtempSync(`${BUILT}/under-test-`);
      for (const name of ["holdfast", "holdfast-desktop"]) {
        if (existsSync(`${BUILT}/${name}`)) linkSync(`${BUILT}/${name}`, `${folder}/${name}`);
      }
      await use(folder);
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  model: async ({}, use) => {
    const model = await Model.start();
    await use(model);
    model.close();
    expect(model.refused, "addresses beyond loopback that were asked for").toEqual([]);
  },

  sandbox: async ({ model, programs }, use, testInfo) => {
    const sandbox = new Sandbox(model.url);
    await use(sandbox);
    const left = await endProcesses(sandbox, new Holdfast(`${programs}/holdfast`, sandbox));
    const logs = logFiles(sandbox);
    const faults = logs.filter((file) => file.includes("/frames/")).flatMap((file) => schemaFaults(readFrames(file)));
    if (testInfo.status !== testInfo.expectedStatus || left.length || faults.length)
      await attach(testInfo, logs, model);
    rmSync(sandbox.root, { recursive: true, force: true, maxRetries: 5 });
    expect(left, "processes left after the host stopped").toEqual([]);
    expect(faults, "frames that break the published schema").toEqual([]);
  },

  holdfast: async ({ programs, sandbox }, use) => {
    const holdfast = new Holdfast(`${programs}/holdfast`, sandbox);
    await use(holdfast);
    holdfast.disconnect();
  },

  fake: async ({ sandbox }, use) => {
    const fake = new FakeAgent(`${sandbox.root}/fake.sock`);
    sandbox.settings({ agents: { fake: { name: "Fake", command: fake.command } } });
    await use(fake);
    fake.close();
  },
});

/** Stops the test's own programs and the host, and gives what outlived them, which is then killed. */
export async function endProcesses(sandbox: Sandbox, holdfast: Holdfast) {
  for (const program of sandbox.programs) program.child.kill();
  const deadline = Date.now() + 20_000;
  let stop: Program | undefined;
  const left = await until(
    () => {
      // A host that one of those programs had only just started does not listen yet, and so is not found at once.
      const missed = !stop || stop.result?.stdout.includes("false");
      if (missed && sandbox.processes().some(({ command }) => command.endsWith(" host run"))) {
        stop = holdfast.spawn(["host", "stop", "--force", "--json"], { cwd: sandbox.root });
      }
      return sandbox.processes();
    },
    (processes) => processes.length === 0 || Date.now() > deadline,
    Infinity,
  );
  for (const { pid } of left) kill(pid);
  return left;
}

function logFiles({ data }: Sandbox) {
  const entries = existsSync(`${data}/logs`)
    ? readdirSync(`${data}/logs`, { recursive: true, withFileTypes: true })
    : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => `${entry.parentPath}/${entry.name}`);
}

async function attach(testInfo: TestInfo, logs: string[], model: Model) {
  const keep = (name: string, write: (path: string) => void) => {
    const path = testInfo.outputPath(name);
    write(path);
    testInfo.attachments.push({ name, path, contentType: "application/octet-stream" });
  };
  for (const log of logs) keep(log.split("/").at(-1)!, (path) => copyFileSync(log, path));
  const conversations = model.requests.map(({ conversation }) => `${JSON.stringify(conversation)}\n`);
  if (conversations.length) keep("model.jsonl", (path) => writeFileSync(path, conversations.join("")));
}
