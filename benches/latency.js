// How soon the studio's picture follows a scrub, a drag and an edit, from the input event to the canvas.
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
 * @param {string[]} events The kinds of event that may start the clock.
 */
async function latencies(page, act, events = ["keydown", "pointerdown"]) {
  const times = [];
  for (let round = 0; round < 60; round++) {
    await page.locator('canvas[aria-busy="false"]').waitFor();
    const probe = await page.evaluateHandle((kinds) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
      let started = 0;
      for (const kind of kinds) {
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
    }, events);
    await act(round);
    times.push(await probe.evaluate((own) => own.time));
  }
  return times;
}

/** @param {import("@playwright/test").Page} page */
export async function scrubLatencies(page) {
  const ruler = await page.getByRole("slider", { name: "Frame", exact: true }).boundingBox();
  if (!ruler) throw new Error("The timeline is not on the page");
  // Playback has cached the first frames, so the clicks keep to the last three quarters.
  const place = (/** @type {number} */ round) => ruler.x + ruler.width * (0.25 + (0.75 * ((round * 37) % 60)) / 60);
  return latencies(page, (round) => page.mouse.click(place(round), ruler.y + 10));
}

/**
 * Adds a title half way through the film, and carries it round and round over the planet.
 * @param {import("@playwright/test").Page} page
 */
async function dragLatencies(page) {
  await page.getByRole("textbox", { name: "Command" }).fill("frame 150");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("menuitem", { name: "Title" }).click();
  const title = await page.locator(".outline").boundingBox();
  const frame = await page.getByRole("img", { name: "Frame buffer" }).boundingBox();
  if (!title || !frame) throw new Error("The title is not in the picture");
  const [x, y] = [frame.x + frame.width / 2, frame.y + frame.height / 2];
  const circle = (/** @type {number} */ round) =>
    page.mouse.move(x + 90 * Math.sin(round / 3), y - 60 * Math.cos(round / 3));
  await page.mouse.move(title.x + title.width / 2, title.y + title.height / 2);
  await page.mouse.down();
  await circle(-1);
  await page.waitForTimeout(500);
  const times = await latencies(page, circle, ["pointerrawupdate"]);
  await page.mouse.up();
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
    const scrubs = await scrubLatencies(page);
    tell("A scrub to an uncached frame", scrubs);
    const drags = await dragLatencies(page);
    tell("A drag of a title over Saturn", drags);
    console.log(`  A drag takes ${(median(drags) / median(scrubs)).toFixed(2)} of a scrub's time, by their medians.`);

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
