// Stands between sshd and the command that it runs, and notes what is asked and answered.
// A request is never passed on while the file `hold-<method>` exists. The program `shell` is the login shell.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";

const [folder, command] = process.argv.slice(2);
const shell = existsSync(`${folder}/shell`) ? `${folder}/shell` : "sh";
const program = spawn(shell, ["-c", command], { stdio: ["pipe", "pipe", "inherit"] });
program.on("close", (status) => process.exit(status));
program.stdin.on("error", () => process.stdin.pause());
process.stdout.on("error", () => program.stdin.end());
program.stdout.on("data", (bytes) => {
  appendFileSync(`${folder}/answered`, bytes);
  process.stdout.write(bytes);
});

if (!command.includes("host stdio")) process.stdin.pipe(program.stdin);
else {
  for await (const line of createInterface({ input: process.stdin })) {
    appendFileSync(`${folder}/asked`, `${line}\n`);
    if (!existsSync(`${folder}/hold-${JSON.parse(line).request?.method}`)) program.stdin.write(`${line}\n`);
  }
  program.stdin.end();
}
