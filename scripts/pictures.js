// Renders the manual's pictures from its own examples.
//
// A picture that directly follows a script, and whose title names frames, is those frames of that script:
//
//     ![A disc that grows](pictures/growing.webp "Frames 0, 12 and 24")
//
// The scripts may use the files in docs/samples. Pages can be named, as in `npm run pictures -- space timing`.
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run, target } from "./shell.js";

const ILLUSTRATED = /^```\n((?:(?!```).*\n)*)```\n\n!\[.*\]\((pictures\/[\w-]+\.webp) "Frames? ([^"]*)"\)/gm;
const WIDTH = 800;
const MOST_HEIGHT = 450;
/** The pixels between frames that stand side by side. */
const GUTTER = 4;

const docs = join(root, "docs");
const flyby = process.env.FLYBY ?? join(target, "debug/flyby");

/**
 * @param {string} script
 * @param {string[]} frames
 * @param {string} picture
 */
function illustrate(script, frames, picture) {
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  cpSync(join(docs, "samples"), folder, { recursive: true });
  writeFileSync(join(folder, "film.fly"), script);
  frames.forEach((frame, index) => {
    run(flyby, ["render", folder, "--frames", frame, "--out", join(folder, `still-${index}.png`)]);
  });
  const columns = frames.length === 4 ? 2 : Math.min(frames.length, 3);
  const grid = `${columns}x${Math.ceil(frames.length / columns)}`;
  const width = Math.floor((WIDTH - GUTTER * (columns - 1)) / columns);
  const scaling = `scale=${width}:${MOST_HEIGHT}:force_original_aspect_ratio=decrease:flags=lanczos`;
  const filter = `${scaling},tile=${grid}:padding=${GUTTER}:color=gray`;
  const stills = join(folder, "still-%d.png");
  run("ffmpeg", ["-v", "error", "-y", "-i", stills, "-vf", filter, "-frames:v", "1", "-quality", "88", picture]);
  rmSync(folder, { recursive: true });
}

const named = process.argv.slice(2).map((page) => `${page}.md`);
if (!process.env.FLYBY) run("cargo", ["build", "--quiet", "--bin", "flyby"]);
for (const page of named.length > 0 ? named : readdirSync(docs).filter((name) => name.endsWith(".md"))) {
  for (const [, script = "", picture = "", frames = ""] of readFileSync(join(docs, page), "utf8").matchAll(
    ILLUSTRATED,
  )) {
    illustrate(script, frames.match(/\d+/g) ?? [], join(docs, picture));
  }
}
