import { defineConfig } from "@playwright/test";

export default defineConfig({ testMatch: "record.ts", timeout: 120_000, reporter: "list" });
