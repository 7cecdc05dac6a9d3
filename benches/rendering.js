// Frames at 1920 by 1080: in Flyby, in POV-Ray and in three.js.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const ROUNDS = 3;
const CORES = availableParallelism();
const GENERATOR = join(root, "../shared/bench/scenes.py");

/**
 * POV-Ray's own "Trace Time", which leaves out parsing and encoding.
 * @param {string} folder
 * @param {string} scene
 * @returns {number | undefined}
 */
function povray(folder, scene) {
  const options = [`${scene}.pov`, "+W1920", "+H1080", "+A0.3", `+WT${CORES}`, "-D", "-F"];
  const times = Array.from({ length: ROUNDS }, () => {
    const { stderr } = spawnSync("povray", options, { cwd: folder, encoding: "utf8" });
    return Number(/Trace Time:.*\(([\d.]+) seconds\)/.exec(stderr ?? "")?.[1]) * 1000;
  });
  return times.some(Number.isNaN) ? undefined : median(times);
}

/**
 * @param {string} folder
 * @param {[string, ...string[]]} paths The film, and the files that it uses.
 * @param {Record<string, number>} peers
 */
async function flyby(folder, paths, peers = {}) {
  const against = (/** @type {number} */ time) =>
    Object.entries(peers)
      .map(([name, peer]) => `${(peer / time).toFixed(1)} times ${name}`)
      .join(", ");
  /** @type {[string, string][]} */
  const files = paths.map((path) => [
    path === paths[0] ? "film.fly" : path,
    readFileSync(join(folder, path), "base64"),
  ]);
  const timed = (/** @type {number} */ workers) =>
    inBrowser("engine", (page) =>
      page.evaluate((job) => window.bench.render(job.files, job.workers, job.rounds), {
        files,
        workers,
        rounds: ROUNDS,
      }),
    ).then(median);
  const all = await timed(CORES);
  const one = await timed(1);
  report("Flyby in Chromium", all, against(all));
  report("The same with one worker", one, `${CORES} workers give ${(one / all).toFixed(2)} times as much`);
  return all;
}

export async function rendering() {
  console.log(`The Saturn film: a frame, on ${CORES} cores`);
  const saturn = await flyby(join(root, "assets/films"), ["saturn.fly"]);
  console.log(`The Kepler film: a frame, on ${CORES} cores`);
  await flyby(join(root, "assets/films"), ["kepler.fly"], { "the Saturn film": saturn });

  if (!existsSync(GENERATOR)) return console.log("The twin scenes are skipped: ../shared/bench/scenes.py is absent.");
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    run("python3", [GENERATOR, folder]);
    for (const [scene, files] of Object.entries({ planet: ["map.png"], mesh: ["torus.obj"], blobs: [] })) {
      console.log(`The ${scene} scene: a frame, on ${CORES} cores`);
      const peer = povray(folder, scene);
      if (peer) report("POV-Ray", peer);
      else console.log("  POV-Ray did not run; install Debian's povray to compare with it.");
      /** @type {Record<string, number>} */
      const peers = peer ? { "POV-Ray": peer } : {};
      for (const name of files) {
        const job = { scene, file: readFileSync(join(folder, name), "base64"), rounds: ROUNDS };
        const times = await inBrowser("engine", (page) =>
          page.evaluate((job) => window.bench.three(job.scene, job.file, job.rounds), job),
        );
        report("three.js on software WebGL", (peers["three.js"] = median(times)));
      }
      await flyby(folder, [`${scene}.fly`, ...files], peers);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
