// Molecules in the browser: beside PyMOL, a whole virus, and seeking in a simulation.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { root, run, target } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const SAMPLES = join(root, "../shared/samples/molecules");
const FOLDER = join(target, "molecules");
const CORES = availableParallelism();
/** Each frame is another picture, and all of them much the same. */
const SWAYING = "shot sway 48\nkey orbit.azimuth 0 0\nkey orbit.azimuth 47 4";

/** The views of `pymol_scenes.py`. */
const VIEWS = [
  { name: "1lee", files: ["1lee.pdb"], distance: 185, turns: [60, 20], lines: "atoms cartoon\ndraw m0" },
  {
    name: "2vts",
    files: ["2vts-protein.pdb", "2vts-docking.sdf"],
    distance: 70,
    turns: [-60, 25],
    lines: "molecule drug from m1 carbons #33dd33\natoms surface\ndraw m0\natoms licorice\ndraw drug",
  },
];

/**
 * The milliseconds for a frame of a script that uses some samples as m0, m1 and so on.
 * @param {import("@playwright/test").Page} page
 * @param {string} script
 * @param {string[]} names
 */
async function timed(page, script, names) {
  /** @type {[string, string][]} */
  const files = names.map((name) => [name, readFileSync(join(SAMPLES, name), "base64")]);
  files.push(["film.fly", btoa(withUses(script, names))]);
  return median(
    await page.evaluate((job) => window.bench.render(job.files, job.workers, 3), { files, workers: CORES }),
  );
}

const withUses = (/** @type {string} */ script, /** @type {string[]} */ names) =>
  `${names.map((name, index) => `use "${name}" as m${index}\n`).join("")}${script}\n`;

/** @param {import("@playwright/test").Page} page */
async function besidePymol(page) {
  mkdirSync(FOLDER, { recursive: true });
  const scenes = join(root, "benches/pymol_scenes.py");
  // Debian's launcher takes whichever Python is first on the PATH, and only the system's has PyMOL.
  const env = { ...process.env, PATH: `/usr/bin:${process.env.PATH}` };
  if (spawnSync("pymol", ["-cq", scenes, "--", SAMPLES, FOLDER, String(CORES)], { env }).status !== 0)
    return console.log("  PyMOL did not run; install Debian's pymol to compare with it.");
  /** @type {{ views: Record<string, { shift: number[], milliseconds: number }> }} */
  const { views } = JSON.parse(readFileSync(join(FOLDER, "pymol.json"), "utf8"));
  const pictures = [];
  for (const { name, files, distance, turns, lines } of VIEWS) {
    const { shift = [], milliseconds = NaN } = views[name] ?? {};
    const view = `orbit distance ${distance}\nfov 20\nrotate ${turns[1]} x\nrotate ${turns[0]} y`;
    const script = `background white\n${SWAYING}\n${view}\ntranslate ${shift.map((part) => -part).join(" ")}\n${lines}`;
    const own = await timed(page, script, files);
    report(`${name} in PyMOL's ray`, milliseconds);
    report(`${name} in Flyby`, own, `${(milliseconds / own).toFixed(1)} times PyMOL`);
    files.forEach((file) => writeFileSync(join(FOLDER, file), readFileSync(join(SAMPLES, file))));
    writeFileSync(join(FOLDER, `${name}.fly`), withUses(script, files));
    const still = ["render", join(FOLDER, `${name}.fly`), "--frames", "0", "--out", join(FOLDER, `${name}-flyby.png`)];
    run("cargo", ["run", "--quiet", "--bin", "flyby", "--", ...still]);
    pictures.push(...["flyby", "pymol"].flatMap((program) => ["-i", join(FOLDER, `${name}-${program}.png`)]));
  }
  const sheet = join(FOLDER, "sheet.png");
  run("ffmpeg", ["-v", "error", "-y", ...pictures, "-filter_complex", "xstack=grid=2x2", "-frames:v", "1", sheet]);
  console.log(`  ${sheet} has each in Flyby, and then in PyMOL.`);
}

/** @param {import("@playwright/test").Page} page */
async function virus(page) {
  for (const style of ["cartoon", "surface", "spheres"]) {
    const drawing = `${SWAYING}\natoms ${style}\ndraw m0`;
    // At this zoom, the subunit is as high in the frame as the virus.
    const subunit = await timed(page, `${drawing}\naim m0 zoom 1.3`, ["2buk.pdb"]);
    const whole = await timed(page, `${drawing} assembly 1\naim m0 assembly 1`, ["2buk.pdb"]);
    report(`A subunit of 2BUK as ${style}`, subunit);
    report("All 60", whole, `${(whole / subunit).toFixed(1)} times the subunit`);
  }
}

export async function molecules() {
  console.log("Molecules, in Chromium");
  await inBrowser("engine", async (page) => {
    const film = readFileSync(join(root, "assets/films/replication.fly"), "base64");
    const seeks = await page.evaluate((script) => window.bench.seek(script), film);
    report("The slowest seek in Replication", Math.max(...seeks));

    if (!existsSync(SAMPLES)) return console.log("  The rest is skipped: ../shared/samples is absent.");
    await besidePymol(page);
    await virus(page);
  });
}
