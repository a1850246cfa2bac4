import { expect } from "../harness/index.ts";

/** Runs SQL on the sandbox's database with the system's SQLite, and gives what it prints. */
export async function sql(sandbox, statement: string) {
  const args = ["-cmd", ".timeout 10000", `${sandbox.data}/holdfast.db`, statement];
  const { stdout, stderr } = await sandbox.spawn("sqlite3", args).exited;
  expect(stderr).toBe("");
  return stdout.trim();
}
