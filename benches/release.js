// Solids and molecules in Chromium, beside the first release, which is built once in the target folder.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ask, root, run, target } from "../scripts/shell.js";
import { report } from "./harness.js";

const COMMIT = "26eaeb3";
const FOLDER = join(target, COMMIT);
const FILMS = ["herschel", "replication", "sail"];
/** The two builds take turns, and the best round of each counts, since a busy machine only ever adds time. */
const TURNS = 3;

const CRAMBIN = join(root, "../shared/data/check/molecules/1crn.pdb");
const CROWD = `use a.pdb as crambin
camera 0 0 42
fov 22
repeat row -7 7
repeat column 0 19
push
translate (* 1.5 (- column 9.5)) (* 1.15 row) (sin (* row column))
rotate (* 37 (+ row (* 3 column))) y
draw crambin fit
pop
end
end
`;

/** Each build has a Playwright of its own, and one process cannot load two. */
const TIMER = `
import { json } from "node:stream/consumers";
import { inBrowser } from "./benches/harness.js";
const job = await json(process.stdin);
const render = ({ files, workers, high }) => window.bench.render(files, workers, 3, high);
console.log("\\n" + Math.min(...(await inBrowser("engine", (page) => page.evaluate(render, job)))));
`;

/**
 * The least milliseconds for a frame, in the build that is in a folder.
 * @param {string} cwd
 * @param {object} job
 */
function timed(cwd, job) {
  const input = JSON.stringify(job);
  const { stdout } = spawnSync("node", ["--input-type=module", "--eval", TIMER], { cwd, input, encoding: "utf8" });
  return Number(stdout.trim().split("\n").at(-1) || NaN);
}

function buildRelease() {
  if (existsSync(join(FOLDER, "dist"))) return true;
  mkdirSync(FOLDER, { recursive: true });
  const archive = join(target, `${COMMIT}.tar`);
  if (ask("git", ["archive", "--output", archive, COMMIT]) === undefined) return false;
  run("tar", ["-xf", archive, "-C", FOLDER]);
  const toolchain = join(root, ".toolchain");
  if (existsSync(toolchain) && !existsSync(join(FOLDER, ".toolchain")))
    symlinkSync(toolchain, join(FOLDER, ".toolchain"));
  const env = { ...process.env, CARGO_TARGET_DIR: "" };
  return spawnSync("node", ["scripts/build.js"], { cwd: FOLDER, env, stdio: "inherit" }).status === 0;
}

export function release() {
  console.log(`Against ${COMMIT}, with the films as they were then`);
  if (!buildRelease()) return console.log("  This is skipped: that commit is not in the history, or does not build.");

  /** @type {{ name: string, files: [string, string][], high: number }[]} */
  const scenes = FILMS.map((name) => ({
    name: `${name} at 720p`,
    files: [["film.fly", readFileSync(join(FOLDER, `assets/films/${name}.fly`), "base64")]],
    high: 720,
  }));
  if (existsSync(CRAMBIN)) {
    /** @type {[string, string][]} */
    const files = [
      ["film.fly", btoa(CROWD)],
      ["a.pdb", readFileSync(CRAMBIN, "base64")],
    ];
    scenes.push({ name: "300 crambins at 1080p", files, high: 1080 });
  } else console.log("  The crambins are skipped: ../shared/data/check is absent.");

  for (const { name, files, high } of scenes) {
    const job = { files, high, workers: availableParallelism() };
    const before = [];
    const now = [];
    for (let turn = 0; turn < TURNS; turn++) {
      before.push(timed(FOLDER, job));
      now.push(timed(root, job));
    }
    const ratio = Math.min(...before) / Math.min(...now);
    report(name, Math.min(...now), `${ratio.toFixed(1)} times as fast as ${Math.min(...before).toFixed(0)} ms`);
  }
}
