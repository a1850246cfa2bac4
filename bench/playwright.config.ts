import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

// Playwright only lends its fixtures and its clean-up here. A missed target is printed, and fails nothing.
export default defineConfig({
  testMatch: "*.bench.ts",
  workers: 1,
  timeout: 900_000,
  reporter: "list",
  reportSlowTests: null,
  use: { ...tests.use, viewport: { width: 1180, height: 800 } },
});
