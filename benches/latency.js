// How soon the studio's picture follows a scrub and an edit, from the input event to the canvas.
import { inBrowser, median, percentile, report } from "./harness.js";

const LINES = 1000;

/** A film of 1,000 lines: keyed shots of Saturn with titles. */
function longFilm() {
  const shot = (/** @type {number} */ index) => [
    `shot s${index} 48`,
    ...Array.from({ length: 14 }, (_, key) => `  key fov ${key * 3} ${20 + ((index + key) % 9)}`),
    `  time 1981-08-25T${10 + (index % 13)}:00`,
    "  view from voyager2 at saturn",
    "  space",
    "  layer",
    `  text "Shot ${index}" at 0 -400`,
  ];
  return Array.from({ length: LINES / 20 }, (_, index) => shot(index).join("\n")).join("\n");
}

/**
 * The milliseconds from each `act` to a picture of at least 480 pixels being put on the canvas.
 * @param {import("@playwright/test").Page} page
 * @param {(round: number) => Promise<unknown>} act
 */
async function latencies(page, act) {
  const times = [];
  for (let round = 0; round < 60; round++) {
    await page.locator('canvas[aria-busy="false"]').waitFor();
    const probe = await page.evaluateHandle(() => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
      let started = 0;
      for (const kind of ["keydown", "pointerdown"]) {
        addEventListener(kind, (event) => (started ||= event.timeStamp), { capture: true, once: true });
      }
      /** @type {Promise<number>} */
      const time = new Promise((done) => {
        const slider = /** @type {HTMLInputElement} */ (document.querySelector('[aria-label="Frame"]'));
        const isShown = () => started && canvas.width >= 480 && canvas.dataset.frame === slider.value;
        new MutationObserver(() => isShown() && done(performance.now() - started)).observe(canvas, {
          attributeFilter: ["data-frame"],
        });
      });
      return { time };
    });
    await act(round);
    times.push(await probe.evaluate((own) => own.time));
  }
  return times;
}

/**
 * @param {string} label
 * @param {number[]} times
 */
const tell = (label, times) => report(label, percentile(times, 0.95), `(median ${median(times).toFixed(1)})`);

export async function latency() {
  console.log("The studio at 1280 by 720: from the input to the picture, 95th percentile of 60");
  await inBrowser("studio", async (page) => {
    await page.locator("canvas[data-frame]").waitFor();
    await page.keyboard.press("Home");
    const ruler = await page.getByRole("slider", { name: "Frame", exact: true }).boundingBox();
    if (!ruler) throw new Error("The timeline is not on the page");
    // Playback has cached the first frames, so the clicks keep to the last three quarters.
    const place = (/** @type {number} */ round) => ruler.x + ruler.width * (0.25 + (0.75 * ((round * 37) % 60)) / 60);
    tell(
      "A scrub to an uncached frame",
      await latencies(page, (round) => page.mouse.click(place(round), ruler.y + 10)),
    );

    const editor = page.getByRole("textbox", { name: "Script" });
    await editor.press("ControlOrMeta+a");
    await page.keyboard.insertText(`${longFilm()} size 5`);
    await page.locator('[aria-label="Frame"][max="2399"]').waitFor();
    await page.getByRole("button", { name: "Go to the end" }).click();
    await editor.press("ControlOrMeta+End");
    tell(
      "An edit to a film of 1,000 lines",
      await latencies(page, (round) => page.keyboard.press(round % 2 ? "Backspace" : `${round % 9}`)),
    );
  });
}
