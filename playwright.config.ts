import { defineConfig } from "@playwright/test";
import { CHROMIUM_NAMES, findOnPath } from "./scripts/path.mjs";
import { PATIENCE_MS } from "./tests/harness/wait.ts";

export default defineConfig({
  projects: ["scenarios", "cli", "browser", "window"].map((name) => ({ name, testDir: `tests/${name}` })),
  testMatch: "*.spec.ts",
  fullyParallel: true,
  // A real agent is several processes, so each test gets about a core.
  workers: "100%",
  forbidOnly: Boolean(process.env.CI),
  retries: 0,
  timeout: 240_000,
  expect: { timeout: PATIENCE_MS },
  reporter: "list",
  use: {
    actionTimeout: PATIENCE_MS,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findOnPath(...CHROMIUM_NAMES), args: ["--disable-gpu", "--disable-quic"] },
  },
});
