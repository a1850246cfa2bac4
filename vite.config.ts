import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [svelte()],
  publicDir: "static",
  // The content security policy allows no inlined fonts.
  build: {
    outDir: "dist",
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    cssCodeSplit: false,
  },
  worker: { format: "es" },
  test: { include: ["src/**/*.test.ts"] },
});
