import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { until } from "./wait.ts";

export type Options = { cwd?: string; env?: Record<string, string | undefined>; input?: string };
export type Result = { status: number | null; signal: string | null; stdout: string; stderr: string };

/** A running program, with what it has printed so far. */
export class Program {
  stdout = "";
  stderr = "";
  result?: Result;
  child: ChildProcessWithoutNullStreams;
  exited: Promise<Result>;

  constructor(file: string, args: string[], { cwd, env, input }: Options) {
    this.child = spawn(file, args, { cwd, env });
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.child.on("error", (error) => (this.stderr += error.message));
    this.child.stdin.on("error", (error) => (this.stderr += `\nWriting to stdin failed: ${error.message}`));
    this.child.stdin.end(input);
    this.exited = new Promise((resolve) =>
      this.child.on("close", (status, signal) => {
        this.result = { status, signal, stdout: this.stdout, stderr: this.stderr };
        resolve(this.result);
      }),
    );
  }

  /** Waits until stdout or stderr shows this, and fails at once if the program ends without it. */
  async prints(wanted: string | RegExp) {
    const shows = (text: string) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));
    const { stdout, stderr } = await until(
      () => ({ wanted, stdout: this.stdout, stderr: this.stderr }),
      () => shows(this.stdout) || shows(this.stderr) || this.result,
    );
    if (!shows(stdout) && !shows(stderr)) throw new Error(`It ended without printing ${wanted}:\n${stdout}${stderr}`);
  }

  kill(signal: NodeJS.Signals = "SIGTERM") {
    this.child.kill(signal);
    return this.exited;
  }
}
