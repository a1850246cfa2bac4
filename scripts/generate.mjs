// Writes the API's TypeScript from its Rust types. With `--check` it only fails if the file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { fail, read } from "./run.mjs";

const FILE = "src/api/generated.ts";

const fresh = read(["cargo", "run", "--quiet", "--package", "holdfast-api", "--example", "typescript"]);

if (readFileSync(FILE, "utf8") !== fresh) {
  if (process.argv.includes("--check")) fail(`${FILE} is stale. Run \`npm run generate\` and commit the result.`);
  writeFileSync(FILE, fresh);
}
