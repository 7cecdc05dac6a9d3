// Each example film at 720p, uncached. At 24 frames a second, a frame has 41.7 ms.
import { readFileSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { root } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const FOLDER = join(root, "assets/films");

/**
 * The name of each, and its files in base 64.
 * @returns {[string, [string, string][]][]}
 */
export function exampleFilms() {
  const entries = readdirSync(FOLDER, { withFileTypes: true }).filter(({ name }) => name !== "thumbnails");
  return entries.map((entry) => {
    const path = join(FOLDER, entry.name);
    if (entry.isFile()) return [entry.name, [["film.fly", readFileSync(path, "base64")]]];
    return [entry.name, readdirSync(path).map((name) => [name, readFileSync(join(path, name), "base64")])];
  });
}

export async function films() {
  console.log("The example films at 1280 by 720, in Chromium");
  await inBrowser("engine", async (page) => {
    for (const [name, files] of exampleFilms()) {
      // The browser is still optimising the code during the first rounds of a light film.
      const job = { files, workers: availableParallelism(), rounds: 7 };
      const time = median(
        await page.evaluate((job) => window.bench.render(job.files, job.workers, job.rounds, 720), job),
      );
      report(name, time, `${(1000 / time).toFixed(0)} frames a second`);
    }
  });
}

export async function strips() {
  console.log("Herschel at 1280 by 720 in one worker, whole and in the 23 strips that eight workers share");
  /** @type {[string, string][]} */
  const files = [["film.fly", readFileSync(join(FOLDER, "herschel.fly"), "base64")]];
  const times = await inBrowser("engine", (page) => page.evaluate((sent) => window.bench.strips(sent, 8, 9), files));
  report("The whole frame", median(times.map(([whole]) => whole)));
  const ratio = median(times.map(([whole, divided]) => divided / whole));
  report("In strips", median(times.map(([, divided]) => divided)), `${ratio.toFixed(2)} times as long`);
}
