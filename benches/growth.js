// How time and memory grow with a mesh's triangles, with atoms, and with the lines of a script.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "../scripts/shell.js";
import { measure } from "./command-line.js";
import { report } from "./harness.js";

const FILM = 'shadows off\ncamera 0 3 6\nfov 29.4\nlight sun -1 1 1\nuse "torus.obj" as ring\ndraw ring\n';

/**
 * The mesh scene's torus, with twice this many triangles.
 * @param {number} around
 * @param {number} across
 */
function torus(around, across) {
  const points = /** @type {string[]} */ ([]);
  const faces = /** @type {string[]} */ ([]);
  for (let i = 0; i < around; i++) {
    for (let j = 0; j < across; j++) {
      const a = (2 * Math.PI * i) / around;
      const b = (2 * Math.PI * j) / across;
      const normal = [Math.cos(b) * Math.cos(a), Math.sin(b), Math.cos(b) * Math.sin(a)];
      const point = [1.5 * Math.cos(a), 0, 1.5 * Math.sin(a)].map((part, axis) => part + 0.6 * (normal[axis] ?? 0));
      points.push(
        `v ${point.map((part) => part.toFixed(5)).join(" ")}`,
        `vn ${normal.map((part) => part.toFixed(4)).join(" ")}`,
      );
      const corner = (/** @type {number} */ step) =>
        ((i + (step >> 1)) % around) * across + ((j + (step & 1)) % across) + 1;
      faces.push(`f ${[0, 1, 3, 2].map((step) => `${corner(step)}//${corner(step)}`).join(" ")}`);
    }
  }
  return `${points.join("\n")}\n${faces.join("\n")}\n`;
}

/** @type {(count: number, line: (index: number) => string) => string} */
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

/**
 * Short strokes, spread evenly at random.
 * @param {number} count
 * @param {number} seed
 */
function scribbles(count, seed) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const size = 2000 / Math.sqrt(count);
  return lines(count, () => {
    const x = random() * 1000;
    const y = random() * 1000;
    return `stroke ${[0, 1, 2].map(() => `${(x + random() * size).toFixed(2)} ${(y + random() * size).toFixed(2)}`).join(" ")}`;
  });
}

/**
 * Copies of a cluster of 1,000 atoms, spread at random through the same cube however many they are. They shrink, so
 * that they fill the same share of it.
 * @param {number} count
 */
function cloud(count) {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const place = (/** @type {number} */ side) => [0, 1, 2].map(() => (side * random()).toFixed(3)).join(" ");
  const cluster = `object cluster\n${lines(1000, () => `blob ${place(1)} 0.05`)}end\n`;
  const scale = Math.cbrt(10_000 / count).toFixed(3);
  const copies = lines(count / 1000, () => `push\ntranslate ${place(3)}\nscale ${scale}\ndraw cluster\npop`);
  return `${cluster}camera 0 0 7\nlight sun -1 1 1\n${copies}`;
}

/** @type {[string, number, (count: number) => string][]} */
const SCRIPTS = [
  ["keys in falling order", 4000, (count) => `${lines(count, (index) => `key r ${count - index} ${index}`)}disc r\n`],
  ["shots", 900, (count) => lines(count, (index) => `shot s${index} 2\ndisc 5`)],
  [
    "strokes in an inbetween",
    500,
    (count) =>
      `cel a\n${scribbles(count, 7)}end\ncel b\n${scribbles(count, 8)}end\n` +
      "sequence s\npose 0 a\npose 9 b\nend\nshot one 1\ndraw s frame 4\n",
  ],
  [
    "sets before as many shots",
    900,
    (count) => lines(count, (index) => `set v${index} 1`) + lines(count, (index) => `shot s${index} 2\ndisc v${index}`),
  ],
];

/**
 * Reports the best of three times for a frame of the film in a folder, and returns it.
 * @param {string} folder
 * @param {number | undefined} tenth The time for a tenth of the work.
 */
function timeFrame(folder, tenth) {
  const runs = [0, 1, 2].map(() => measure(["bench", folder, "--json"]));
  const time = Math.min(...runs.map(({ output }) => Number(JSON.parse(output).ms_per_frame)));
  const ratio = tenth ? `${(time / tenth).toFixed(1)} times the cost of a tenth, ` : "";
  report("A frame", time, `${ratio}peak memory ${runs[0]?.peak}`);
  return time;
}

export function growth() {
  run("cargo", ["build", "--locked", "--release", "--quiet", "--bin", "flyby"]);
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    writeFileSync(join(folder, "film.fly"), FILM);
    let before;
    for (const around of [500, 1581]) {
      writeFileSync(join(folder, "torus.obj"), torus(around, Math.round(around / 2)));
      console.log(`A torus of ${2 * around * Math.round(around / 2)} triangles, at the command line`);
      before = timeFrame(folder, before);
      report("Opening it as OBJ", measure(["info", join(folder, "torus.obj")]).milliseconds);
      measure(["compile", join(folder, "torus.obj")]);
      report("Opening it compiled", measure(["info", join(folder, "torus.flym")]).milliseconds);
    }
    before = undefined;
    for (const count of [10_000, 100_000]) {
      writeFileSync(join(folder, "film.fly"), cloud(count));
      console.log(`A cloud of ${count} atoms with shadows, at the command line`);
      before = timeFrame(folder, before);
    }
    console.log("Opening a script at the command line");
    for (const [name, count, script] of SCRIPTS) {
      const [small = 0, large = 0] = [count, 10 * count].map((size) => {
        writeFileSync(join(folder, "film.fly"), script(size));
        const once = () => {
          const started = performance.now();
          run(join(root, "target/release/flyby"), ["run", folder]);
          return performance.now() - started;
        };
        return Math.min(once(), once(), once());
      });
      report(`${10 * count} ${name}`, large, `${(large / small).toFixed(1)} times the cost of ${count}`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
