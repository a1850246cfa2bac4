// Runs the benchmarks on release builds: `npm run bench [NAME…]`. `--no-build` takes the programs that are there.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildPrograms } from "./build.mjs";
import { findOnPath } from "./path.mjs";
import { fail, run } from "./run.mjs";
import { setUpTests, setUpZed } from "./setup.mjs";

const ACPX = "0.19.1";
const ZED = "0.226.4";
const target = process.env.CARGO_TARGET_DIR ?? "target";
const { values, positionals: names } = parseArgs({
  options: { "no-build": { type: "boolean" } },
  allowPositionals: true,
});

setUpTests();
if (!values["no-build"]) {
  buildPrograms("release");
  run(["cargo", "build", "--workspace", "--locked", "--release", "--example", "empty-window"]);
}

// acpx needs Node 22, so it gets its own, outside the project's packages.
const peers = resolve(target, `acpx-${ACPX}`);
if (!existsSync(`${peers}/node_modules/.bin/node`)) {
  run(["npm", "install", "--prefix", peers, "--no-audit", "--no-fund", `acpx@${ACPX}`, "node@22"]);
}

const zed = resolve(target, `zed-${ZED}`);
if (names.some((name) => name.startsWith("zed"))) {
  setUpZed();
  if (!existsSync(`${zed}/lib/zed/zed-editor`)) {
    if (!findOnPath("micromamba")) fail("Zed is installed with micromamba, which is not on PATH. Install it first.");
    run(["micromamba", "create", "--yes", "--prefix", zed, "--override-channels", "-c", "conda-forge", `zed=${ZED}`]);
  }
}

// A name is matched against the start of a title, which follows the file's name.
const selection = names.length ? ["--grep", `\\.ts (${names.join("|")})\\b`] : ["--grep-invert", "@extra"];
const env = { BENCH_PROGRAMS: resolve(target, "release"), BENCH_PEERS: peers, BENCH_ZED: zed, ...process.env };
run(["npx", "playwright", "test", "--config", "bench", ...selection], { env });
