import { buildViews } from "./build.mjs";
import { runAll } from "./run.mjs";
import { setUpLint } from "./setup.mjs";

setUpLint();
buildViews();
runAll([
  ["cargo", "fmt", "--all", "--check"],
  ["cargo", "clippy", "--workspace", "--all-targets", "--locked", "--", "--deny", "warnings"],
  ["node", "scripts/generate.mjs", "--check"],
  ["npx", "prettier", "--check", "."],
  ["npx", "eslint", "--max-warnings", "0"],
  ["npx", "svelte-check", "--fail-on-warnings"],
  ["npx", "tsc", "--project", "scripts"],
  ["npx", "tsc", "--build", "bench"],
]);
