// The graphics card's back end on the browser's software adapter: its speed beside three.js, and its pictures beside the
// processor's. With FLYBY_REAL_GPU=1 the browser uses the computer's own card, and the films are timed too.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "../scripts/shell.js";
import { exampleFilms } from "./films.js";
import { SOFTWARE_ADAPTERS, inBrowser, report } from "./harness.js";

const TURNS = 3;
const ROUNDS = 5;
/** The three.js twins draw so many frames in a round too. */
const FRAMES = 3;
const GENERATOR = join(root, "../shared/bench/scenes.py");
const IS_REAL = process.env["FLYBY_REAL_GPU"] === "1";
const FLAGS = IS_REAL ? ["--enable-unsafe-webgpu", "--enable-gpu"] : SOFTWARE_ADAPTERS;

/**
 * The programs take turns in one browser, and the best round of each counts.
 * @param {import("@playwright/test").Page} page
 * @param {string} scene
 * @param {[string, string][]} files The film, and then the file that it uses if it has a twin.
 */
async function beside(page, scene, files) {
  const own = [];
  const theirs = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const job = { scene, files, rounds: ROUNDS, frames: FRAMES, file: files[1]?.[1] ?? "" };
    own.push(await page.evaluate((job) => window.bench.onCard(job.files, job.rounds, job.frames), job));
    if (job.file)
      theirs.push(...(await page.evaluate((job) => window.bench.three(job.scene, job.file, job.rounds), job)));
  }
  const [{ name, uploaded, compiled } = { name: "", uploaded: NaN, compiled: NaN }] = own;
  const finished = Math.min(...own.flatMap((times) => times.finished));
  const shown = Math.min(...own.flatMap((times) => times.shown));
  const three = Math.min(...theirs);
  const against = (/** @type {number} */ time) =>
    theirs.length > 0 ? `${(three / time).toFixed(2)} times three.js` : "";
  console.log(
    `The ${scene} scene: a frame on ${name}, with ${uploaded.toFixed(0)} bytes sent and ${compiled} compiled`,
  );
  if (theirs.length > 0) report("three.js, finished", three);
  report("Flyby, finished", finished, against(finished));
  report("Flyby, handed to the page", shown, against(shown));
}

/** @param {import("@playwright/test").Page} page */
async function timeFilms(page) {
  for (const high of [1080, 2160]) {
    console.log(`The example films, ${high} pixels high`);
    for (const [name, files] of exampleFilms()) {
      const timed = page.evaluate((job) => window.bench.onCard(job.files, 3, 24, job.high), { files, high });
      // A film that is flat art alone is the processor's.
      const time = await timed.then(({ shown }) => Math.min(...shown)).catch(() => undefined);
      if (time) report(name, time, `${(1000 / time).toFixed(0)} frames a second`);
    }
  }
}

export async function gpu() {
  if (!existsSync(GENERATOR)) return console.log("The twin scenes are skipped: ../shared/bench/scenes.py is absent.");
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  const read = (/** @type {string} */ name) => readFileSync(join(folder, name), "base64");
  const scenes = { planet: ["map.png"], mesh: ["torus.obj"], ...(IS_REAL ? { blobs: [] } : {}) };
  try {
    run("python3", [GENERATOR, folder]);
    for (const [scene, names] of Object.entries(scenes)) {
      const used = names.map((name) => /** @type {[string, string]} */ ([name, read(name)]));
      await inBrowser("engine", (page) => beside(page, scene, [["film.fly", read(`${scene}.fly`)], ...used]), FLAGS);
    }
    if (IS_REAL) await inBrowser("engine", timeFilms, FLAGS);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function agreement() {
  console.log(
    "Three frames of each example film, 270 pixels high: the decibels by which the card agrees with the processor",
  );
  for (const [name, files] of exampleFilms()) {
    const compare = (/** @type {import("@playwright/test").Page} */ page) =>
      page.evaluate((files) => window.bench.agreement(files, 3, 270), files);
    const found = await inBrowser("engine", compare, FLAGS);
    console.log(
      `  ${name.padEnd(34)}${found.map((own) => (typeof own === "number" ? own.toFixed(1) : own)).join("  ")}`,
    );
  }
}
