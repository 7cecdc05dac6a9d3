import { join } from "node:path";
import { defineConfig } from "vite";

export default defineConfig({
  root: join(import.meta.dirname, "www"),
  base: "./",
  logLevel: "warn",
  worker: { format: "es" },
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    // Maps stay files, so that each is fetched only when a film needs it.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    license: { fileName: "licences/libraries.md" },
  },
});
