// Frames at 1920 by 1080: in Flyby, in POV-Ray and in three.js.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "../scripts/shell.js";
import { measure } from "./command-line.js";
import { inBrowser, report } from "./harness.js";

const TURNS = 5;
const CORES = availableParallelism();
const GENERATOR = join(root, "../shared/bench/scenes.py");

const best = (/** @type {number[]} */ times) => Math.min(...times);

/**
 * POV-Ray's own "Trace Time", which leaves out parsing and encoding.
 * @param {string} folder
 * @param {string} scene
 */
function povray(folder, scene) {
  const options = [`${scene}.pov`, "+W1920", "+H1080", "+A0.3", `+WT${CORES}`, "-D", "-F"];
  const { stderr } = spawnSync("povray", options, { cwd: folder, encoding: "utf8" });
  return Number(/Trace Time:.*\(([\d.]+) seconds\)/.exec(stderr ?? "")?.[1]) * 1000;
}

/**
 * The programs take turns, and the best round of each counts, since a busy machine only ever adds time.
 * @param {string} folder
 * @param {[string, ...string[]]} paths The film, and the files that it uses.
 * @param {Record<string, () => number | Promise<number>>} peers
 */
async function compare(folder, paths, peers = {}) {
  /** @type {[string, string][]} */
  const files = paths.map((path) => [
    path === paths[0] ? "film.fly" : path,
    readFileSync(join(folder, path), "base64"),
  ]);
  const inChromium = (/** @type {number} */ workers) =>
    inBrowser("engine", (page) =>
      page.evaluate((job) => window.bench.render(job.files, job.workers, 3), { files, workers }),
    ).then(best);
  const programs = [
    () => inChromium(CORES),
    () => inChromium(1),
    () => Number(JSON.parse(measure(["bench", join(folder, paths[0]), "--json"]).output).ms_per_frame),
    ...Object.values(peers),
  ];
  const times = programs.map(() => /** @type {number[]} */ ([]));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [index, program] of programs.entries()) times[index]?.push(await program());
  }
  const [all = NaN, one = NaN, native = NaN, ...theirs] = times.map(best);
  const ran = Object.keys(peers).flatMap((name, index) => {
    const time = theirs[index];
    if (time) report(name, time);
    else console.log(`  ${name} did not run; install Debian's package to compare with it.`);
    return time ? [{ name, time }] : [];
  });
  const against = (/** @type {number} */ own) =>
    ran.map(({ name, time }) => `${(time / own).toFixed(1)} times ${name}`).join(", ");
  report("Flyby in Chromium", all, against(all));
  report("The same with one worker", one, `${CORES} workers give ${(one / all).toFixed(2)} times as much`);
  report("Flyby at the command line", native, against(native));
  return all;
}

export async function rendering() {
  run("cargo", ["build", "--locked", "--release", "--quiet", "--bin", "flyby"]);
  console.log(`The Saturn film: a frame, on ${CORES} cores`);
  const saturn = await compare(join(root, "assets/films"), ["saturn.fly"]);
  console.log(`The Kepler film: a frame, on ${CORES} cores`);
  await compare(join(root, "assets/films"), ["kepler.fly"], { "The Saturn film": () => saturn });

  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    console.log(`Merely writing the pixels of an empty frame, on ${CORES} cores`);
    writeFileSync(join(folder, "empty.fly"), "size 1920 1080\nshot empty 240\n");
    await compare(folder, ["empty.fly"]);

    if (!existsSync(GENERATOR)) return console.log("The twin scenes are skipped: ../shared/bench/scenes.py is absent.");
    run("python3", [GENERATOR, folder]);
    for (const [scene, files] of Object.entries({ planet: ["map.png"], mesh: ["torus.obj"], blobs: [] })) {
      console.log(`The ${scene} scene: a frame, on ${CORES} cores`);
      /** @type {Record<string, () => number | Promise<number>>} */
      const peers = { "POV-Ray": () => povray(folder, scene) };
      for (const name of files) {
        const job = { scene, file: readFileSync(join(folder, name), "base64") };
        peers["three.js on software WebGL"] = () =>
          inBrowser("engine", (page) => page.evaluate((job) => window.bench.three(job.scene, job.file, 1), job)).then(
            best,
          );
      }
      await compare(folder, [`${scene}.fly`, ...files], peers);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
