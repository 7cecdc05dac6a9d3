// Takes the manual's pictures of the studio, and the README's moving one, by following the tutorial in the built studio.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SOFTWARE_ADAPTERS, inBrowser } from "../benches/harness.js";
import { root, run } from "./shell.js";

const RATE = 12;
const folder = mkdtempSync(join(tmpdir(), "flyby-"));
let count = 0;

/**
 * @param {string[]} input
 * @param {string} name
 */
const encode = (input, name) =>
  run("ffmpeg", ["-v", "error", "-y", ...input, "-quality", "85", join(root, "docs/pictures", `${name}.webp`)]);

await inBrowser("studio", async (page) => {
  const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });
  const item = (/** @type {string} */ name) => page.getByRole("menuitem", { name, exact: true });
  const canvas = page.getByRole("img", { name: "Frame buffer" });
  const ruler = page.getByRole("slider", { name: "Frame", exact: true });

  /** Holds the finished picture for so many frames of the moving picture, and may keep it as a still. */
  async function hold(frames = 1, still = "") {
    await page.waitForTimeout(frames > 1 ? 1500 : 200);
    await page.locator('canvas[aria-busy="false"]').waitFor();
    for (let left = frames; left > 0; left--) await page.screenshot({ path: join(folder, `${count++}.png`) });
    if (still) encode(["-i", join(folder, `${count - 1}.png`)], still);
  }

  /**
   * Drags across an element, between shares of its width and height.
   * @param {import("@playwright/test").Locator} element
   * @param {[number, number]} from
   * @param {[number, number]} to
   * @param {number} steps
   */
  async function drag(element, from, to, steps) {
    const { x = 0, y = 0, width = 0, height = 0 } = { ...(await element.boundingBox()) };
    for (let step = 0; step <= steps; step++) {
      const between = (/** @type {0 | 1} */ axis) => from[axis] + ((to[axis] - from[axis]) * step) / steps;
      await page.mouse.move(x + width * between(0), y + height * between(1));
      if (step === 0) await page.mouse.down();
      await hold();
    }
    await page.mouse.up();
    await hold(5);
  }

  // A screenshot has no pointer of its own.
  await page.evaluate(() => {
    const dot = document.body.appendChild(document.createElement("div"));
    dot.style.cssText =
      "position:fixed;z-index:99;width:16px;height:16px;margin:-8px;border:2px solid #fff;border-radius:50%;background:#0008;pointer-events:none;top:-20px";
    addEventListener("pointermove", ({ x, y }) => Object.assign(dot.style, { left: `${x}px`, top: `${y}px` }), true);
  });
  await button("New").click();
  await hold(2, "studio-new");
  await page.getByRole("button", { name: /^Empty/ }).click();
  await page.getByText("Press Add").waitFor();
  await button("Add").click();
  await item("Planet…").click();
  await page.getByLabel("Date").fill("2017-06-15");
  await button("Add it").click();
  await hold(2);
  await drag(button("Resize by the top right corner"), [0.5, 0.5], [-1.2, 2.2], 1);
  count = 0;
  await page.keyboard.press("Escape");
  await hold(6);
  await button("Add").click();
  await item("Title").hover();
  await hold(8, "studio-add");
  await item("Title").click();
  await hold(5);
  for (const letter of "Saturn\n") {
    await page.keyboard.type(letter);
    await hold();
  }
  await drag(canvas, [0.5, 0.148], [0.177, 0.13], 8);
  await button("Key Position").click();
  await hold(6);
  await drag(ruler, [0.7, 0.5], [72 / 95, 0.5], 1);
  await drag(canvas, [0.177, 0.13], [0.823, 0.13], 12);
  await hold(6, "studio");
  await drag(ruler, [72 / 95, 0.5], [0.002, 0.5], 16);
});

encode(
  [
    "-framerate",
    String(RATE),
    "-i",
    join(folder, "%d.png"),
    "-frames:v",
    String(count),
    "-c:v",
    "libwebp_anim",
    "-loop",
    "0",
  ],
  "opening",
);

/** @param {import("@playwright/test").Page} page */
async function showRenderers(page) {
  const menu = page.getByRole("button", { name: /^Renderer: / });
  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await menu.click();
  await page.getByRole("menuitemradio", { name: "Graphics card" }).click();
  await menu.getByText("GPU").waitFor({ timeout: 200_000 });
  await page.locator('canvas[aria-busy="false"]').waitFor({ timeout: 200_000 });
  await menu.click();
  await page.screenshot({ path: join(folder, "menu.png") });
  encode(["-i", join(folder, "menu.png")], "graphics-card-menu");
}

await inBrowser("studio", showRenderers, SOFTWARE_ADAPTERS);
rmSync(folder, { recursive: true });
