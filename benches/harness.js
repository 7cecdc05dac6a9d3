// What the benchmarks share: a browser, a server, and ways to sum up times.
import { join } from "node:path";
import { chromium as playwright } from "@playwright/test";
import { build, preview } from "vite";
import { freePort, root, target } from "../scripts/shell.js";
import { QUIET_BROWSER, SOFTWARE_WEBGPU, chromium } from "../scripts/toolchain.js";

const configFile = join(root, "vite.config.js");
const { default: studio } = await import("../vite.config.js");
/** @type {import("vite").InlineConfig} */
const enginePage = {
  ...studio,
  configFile: false,
  root: join(root, "benches/page"),
  build: { outDir: join(target, "bench"), emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
};

/** A GPU would not be the same cores. */
const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

/** WebGL and WebGPU then share one software adapter. */
export const SOFTWARE_ADAPTERS = [...SOFTWARE_WEBGL, ...SOFTWARE_WEBGPU];

/** @type {Promise<unknown> | undefined} */
let built;

/**
 * Opens a page in a new browser, and closes both afterwards.
 * @template T
 * @param {"engine" | "studio"} which
 * @param {(page: import("@playwright/test").Page) => Promise<T>} measure
 * @param {string[]} [flags] Those that choose its adapters.
 */
export async function inBrowser(which, measure, flags = SOFTWARE_WEBGL) {
  if (which === "engine") await (built ??= build(enginePage));
  const port = await freePort();
  const site = which === "engine" ? enginePage : { configFile };
  const server = await preview({ ...site, preview: { host: "127.0.0.1", port } });
  const browser = await playwright.launch({ executablePath: chromium(), args: [...QUIET_BROWSER, ...flags] });
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${port}/`);
    return await measure(page);
  } finally {
    await browser.close();
    await server.close();
  }
}

/**
 * @param {number[]} times
 * @param {number} share
 */
export function percentile(times, share) {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1] ?? NaN;
}

export const median = (/** @type {number[]} */ times) => percentile(times, 0.5);

/**
 * @param {string} label
 * @param {number} milliseconds
 * @param {string} [remark]
 */
export function report(label, milliseconds, remark = "") {
  console.log(`  ${label.padEnd(34)}${milliseconds.toFixed(1).padStart(8)} ms  ${remark}`.trimEnd());
}
