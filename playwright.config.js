import { defineConfig } from "@playwright/test";
import { QUIET_BROWSER, chromium } from "./scripts/toolchain.js";
import { freePort } from "./scripts/shell.js";

// Test workers read this file again, and must agree on the port.
const PORT = (process.env.FLYBY_TEST_PORT ??= String(await freePort()));

export default defineConfig({
  testDir: "tests/browser",
  projects: [
    { name: "studio", testIgnore: "peers/*" },
    // These need Blender and Firefox.
    { name: "peers", testMatch: "peers/*.spec.js" },
  ],
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // Each page already keeps every core busy.
  workers: 1,
  reporter: "list",
  use: {
    baseURL: `http://127.0.0.1:${PORT}`,
    serviceWorkers: "block",
    // The first example then waits on its first frame, and leaves the processor to the test.
    reducedMotion: "reduce",
    viewport: { width: 1280, height: 720 },
    launchOptions: { executablePath: chromium(), args: QUIET_BROWSER },
  },
  webServer: { command: "node server/main.js", env: { PORT }, port: Number(PORT) },
});
