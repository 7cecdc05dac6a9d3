// Frames at 1920 by 1080: in the browser, at the command line, and in POV-Ray.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { ask, root, run } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const ROUNDS = 5;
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
 * @param {number} [peer]
 */
async function flyby(folder, paths, peer) {
  const against = (/** @type {number} */ time) => (peer ? `${(peer / time).toFixed(1)} times as fast` : "");
  /** @type {[string, string][]} */
  const files = paths.map((path) => [
    path === paths[0] ? "film.fly" : path,
    readFileSync(join(folder, path), "base64"),
  ]);
  const job = { files, workers: CORES, rounds: ROUNDS };
  const times = await inBrowser("engine", (page) =>
    page.evaluate((it) => window.bench.render(it.files, it.workers, it.rounds), job),
  );
  report("Flyby in Chromium", median(times), against(median(times)));

  const figures = ask("target/release/flyby", ["bench", join(folder, paths[0]), "--threads", `${CORES}`, "--json"]);
  const native = Number(JSON.parse(figures ?? "{}").ms_per_frame);
  report("Flyby at the command line", native, against(native));
}

export async function rendering() {
  run("cargo", ["build", "--locked", "--release", "--quiet", "--bin", "flyby"]);
  console.log(`The Saturn film: a frame, on ${CORES} cores`);
  await flyby(join(root, "assets/films"), ["saturn.fly"]);
  console.log(`The walker film: a frame, on ${CORES} cores`);
  await flyby(join(root, "assets/films"), ["walker.fly"]);

  if (!existsSync(GENERATOR)) return console.log("The twin scenes are skipped: ../shared/bench/scenes.py is absent.");
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    run("python3", [GENERATOR, folder]);
    for (const [scene, files] of Object.entries({ planet: ["map.png"], mesh: ["torus.obj"], blobs: [] })) {
      console.log(`The ${scene} scene: a frame, on ${CORES} cores`);
      const peer = povray(folder, scene);
      if (peer) report("POV-Ray", peer);
      else console.log("  POV-Ray did not run; install Debian's povray to compare with it.");
      await flyby(folder, [`${scene}.fly`, ...files], peer);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
