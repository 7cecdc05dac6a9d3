// Matching and playing 500 strokes of 100 points, in the browser.
import { availableParallelism } from "node:os";
import { inBrowser, median, report } from "./harness.js";

const STROKES = 500;
const POINTS = 100;
const ROUNDS = 5;

/**
 * Wavy strokes. In the second key they are shuffled, some reversed, and each is moved and bent on its own.
 * @param {number} seed
 */
function film(seed) {
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const strokes = Array.from({ length: STROKES }, () => Array.from({ length: 8 }, random));
  const spell = (
    /** @type {number[]} */ [x = 0, y = 0, heading = 0, wave = 0, phase = 0],
    /** @type {number} */ change,
  ) => {
    const shift = random() * 40 * change;
    const turn = (random() - 0.5) * change;
    let right = (x - 0.5) * 1600 + shift;
    let up = (y - 0.5) * 800;
    const points = Array.from({ length: POINTS }, (_, step) => {
      const angle = 6.3 * heading + turn + (1 + 0.3 * change) * Math.sin(6.3 * phase + step * (0.04 + 0.1 * wave));
      right = right + 2.5 * Math.cos(angle);
      up = up + 2.5 * Math.sin(angle);
      return `${right.toFixed(1)} ${up.toFixed(1)}`;
    });
    return `stroke ${(change && random() < 0.5 ? points.reverse() : points).join(" ")}\n`;
  };
  const later = strokes.toSorted((a, b) => (a[7] ?? 0) - (b[7] ?? 0)).map((stroke) => spell(stroke, 1));
  return `cel a\n${strokes.map((stroke) => spell(stroke, 0)).join("")}end\ncel b\n${later.join("")}end\nsequence s\npose 0 a\npose 47 b\nend\ndraw s\n`;
}

export async function drawing() {
  console.log(`Two keys of ${STROKES} strokes of ${POINTS} points, in Chromium`);
  const films = Array.from({ length: ROUNDS + 1 }, (_, seed) => btoa(film(seed + 1981)));
  const job = { films, workers: availableParallelism(), rounds: ROUNDS };
  await inBrowser("engine", async (page) => {
    report(
      "Matching, with the first inbetween",
      median(await page.evaluate((job) => window.bench.first(job.films, 1), job)),
    );
    const times = await page.evaluate(
      (job) => window.bench.render([["film.fly", job.films[0] ?? ""]], job.workers, job.rounds),
      job,
    );
    report("A frame", median(times), `${(1000 / median(times)).toFixed(0)} a second`);
  });
}
