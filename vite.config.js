import { join } from "node:path";
import { defineConfig } from "vite";

const root = join(import.meta.dirname, "www");

export default defineConfig({
  root,
  base: "./",
  logLevel: "warn",
  worker: { format: "es" },
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    // Maps stay files, so that each is fetched only when a film needs it.
    assetsInlineLimit: 0,
    // The AAC encoder is one file, and is fetched only for a video that needs it.
    chunkSizeWarningLimit: 1100,
    license: { fileName: "licences/libraries.md" },
    rolldownOptions: {
      input: { studio: join(root, "index.html"), player: join(root, "player/player.ts") },
      preserveEntrySignatures: "exports-only",
      output: { entryFileNames: ({ name }) => (name === "player" ? "player.js" : "assets/[name]-[hash].js") },
    },
  },
});
