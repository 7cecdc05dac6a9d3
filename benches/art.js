// Large photographs, maps and plots, at the command line.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../scripts/shell.js";
import { measure } from "./command-line.js";
import { report } from "./harness.js";

/** @type {[string, string, string][]} */
const IMAGES = [
  ["A photograph of 48 megapixels", "8000x6000", "draw it fit"],
  ["A photograph of 200 megapixels", "16320x12240", "draw it fit"],
  ["A map 16,384 wide, on a planet", "16384x8192", "camera 0 0 3\ntexture it\nplanet"],
];

/** A scatter of markers, in the form that Matplotlib writes. */
function plot(/** @type {number} */ count) {
  let seed = 1981;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const place = (/** @type {number} */ side) => ((side * (random() + random() + random())) / 3).toFixed(3);
  const use = () => `<use href="#m" x="${place(640)}" y="${place(360)}" style="fill: #1f77b4; fill-opacity: 0.3"/>`;
  const marker = '<defs><path id="m" d="M0 1C.55 1 1 .55 1 0S.55-1 0-1-1-.55-1 0-.55 1 0 1z"/></defs>';
  const points = Array.from({ length: count }, use).join("\n");
  return `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="360">${marker}${points}</svg>`;
}

export function art() {
  run("cargo", ["build", "--locked", "--release", "--quiet", "--bin", "flyby"]);
  console.log("Opening a file and writing one frame of 1920 by 1080, at the command line");
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  /** @type {(label: string, file: string, lines: string) => void} */
  function first(label, file, lines) {
    writeFileSync(join(folder, "film.fly"), `size 1920 1080\nuse "${file}" as it\n${lines}\n`);
    const { milliseconds, peak } = measure(["render", folder, "--frames", "0", "--out", join(folder, "frame.png")]);
    report(label, milliseconds, `peak memory ${peak}`);
  }
  try {
    for (const [label, size, lines] of IMAGES) {
      const source = ["-f", "lavfi", "-i", "testsrc2=1600x1200", "-vf", `scale=${size},noise=alls=6`, "-frames:v", "1"];
      run("ffmpeg", ["-v", "error", "-y", ...source, "-q:v", "3", join(folder, "a.jpg")]);
      first(label, "a.jpg", lines);
    }
    writeFileSync(join(folder, "a.svg"), plot(100_000));
    first("A plot of 100,000 points", "a.svg", "draw it fit");
    report("A further frame of it", Number(JSON.parse(measure(["bench", folder, "--json"]).output).ms_per_frame));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
