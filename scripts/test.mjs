// Runs every test. With arguments it runs only Playwright, and passes them on: `npm test -- --project cli`.
import { buildPrograms } from "./build.mjs";
import { runAll } from "./run.mjs";
import { setUpTests } from "./setup.mjs";

setUpTests();
buildPrograms("debug");

const selection = process.argv.slice(2);
const unitTests = [
  ["cargo", "test", "--workspace", "--locked", "--no-fail-fast"],
  ["npx", "vitest", "run"],
];
runAll([...(selection.length ? [] : unitTests), ["npx", "playwright", "test", ...selection]]);
