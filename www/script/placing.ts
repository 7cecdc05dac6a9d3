// Puts a file that has been added into the film.
import { effect } from "@preact/signals";
import { attempt, word } from "../console/entries";
import { say } from "../console/log";
import { ENTRY, encode, textOf } from "../engine/files";
import { outline, perFilm, playhead, playing, project, seek, shot } from "../state";

const STAGED_SECONDS = 4;

export const isSound = (path: string): boolean => /\.(wav|mp3|ogg|oga|opus|flac|m4a|aac)$/i.test(path);
const isFont = (path: string): boolean => /\.(ttf|otf|ttc|woff2?)$/i.test(path);
const isSvg = (path: string): boolean => /\.svgz?$/i.test(path);
const isSubtitles = (path: string): boolean => /\.(srt|vtt)$/i.test(path);
const isTable = (path: string): boolean => /\.[ct]sv$/i.test(path);
/** It goes into the film as soon as it is added. */
export const isPlaced = (path: string): boolean =>
  isSound(path) ||
  isFont(path) ||
  isSvg(path) ||
  isSubtitles(path) ||
  isTable(path) ||
  /\.(obj|stl|gltf|glb|bpt|flym|pdb\d*|ent|cif|mmcif|(pdb|cif)\.(gz|txt))$/i.test(path);

/** Files that wait for a mistake in the script to be mended, and models that wait for their parts. */
const unplaced = perFilm<string[]>([]);
const incomplete = perFilm<string[]>([]);

/** The words and the quoted texts of the scripts, without their comments. */
function spoken(): Set<string> {
  const tokens = outline.peek().scripts.flatMap(({ text }) => text.match(/["“][^"”\n]*["”]|;.*|[^\s()'";]+/g) ?? []);
  return new Set(tokens.map((token) => token.replace(/^["“](.*)["”]$/, "$1")));
}

export const isNamed = (path: string): boolean => path === ENTRY || spoken().has(path);

/** A name made from a file's, that the scripts do not have yet. */
export function nameFor(path: string): string {
  const stem =
    path
      .replace(/^.*\/|\.[^.]*$/g, "")
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "thing";
  const naming = "as|shot|object|cel|sequence|picture|texture|bump|matte|terrain|draw";
  const isTaken = (name: string) =>
    outline.peek().scripts.some(({ text }) => new RegExp(`(${naming}) +"?${name}("|\\s|$)`).test(text));
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}

/** Rows that start with words are bars, and others make lines. More than one series gets a legend. */
function chartOf(path: string, name: string): string[] {
  const rows =
    textOf(project.files.peek().get(path))
      ?.trim()
      .split(/[\r\n]+/) ?? [];
  const last = rows.at(-1)?.replace(/"[^"]*"/g, (cell) => cell.replace(/[,;\t]/g, "")) ?? "";
  const cells = last.split(/[;\t]/.test(last) ? /[;\t]/ : ",");
  const series = cells.slice(1).filter((cell) => /^[\s"$€£+−-]*[\d.]/.test(cell)).length;
  return [`${/^[\s"+−.-]*\d/.test(last) ? "plot" : "bars"} ${name}`, ...(series > 1 ? ["legend"] : [])];
}

/** Frames a model in the shot under the playhead if that is empty, or else in a new one. An SVG gets a layer. */
function linesFor(path: string, name: string): string[] {
  const here = shot.peek();
  const { fps, width, height } = outline.peek();
  if (isSound(path)) return [`sound ${name} at ${playing.peek() ? 0 : playhead.peek() - (here?.start ?? 0)}`];
  if (isFont(path)) return [];
  if (isTable(path)) return [...(here?.empty ? [] : ["layer"]), "axes grid", ...chartOf(path, name)];
  if (isSvg(path)) return [...(here?.empty ? [] : ["layer"]), `draw ${name} fit`];
  return [
    ...(here?.empty ? [] : [`shot ${name} ${Math.round(STAGED_SECONDS * fps)}`]),
    `orbit distance ${(3.1 * Math.max(1, height / width)).toFixed(1)} azimuth 30 elevation 20`,
    // These two formats have z up.
    ...(/\.(stl|bpt)$/i.test(path) ? ["rotate -90 x"] : []),
    `draw ${name} fit`,
  ];
}

/** Changes the lines of the film's script as part of the last edit, unless `change` gives nothing. */
async function rewrite(change: (lines: string[]) => string[] | undefined): Promise<void> {
  const lines = change(textOf(project.files.peek().get(ENTRY))?.split(/(?<=\n)/) ?? []);
  if (lines) await project.write([[ENTRY, encode(lines.join(""))]], { merge: true });
}

/** A drawing's black lines and labels would not show on the black of a film that has no background. */
async function lightenFor(name: string, isAlone: boolean): Promise<void> {
  const all = await project.ask("cels", { word: name });
  const lines = all.find((cel) => cel.name === name)?.lines.split("\n") ?? [];
  const count = (shade: RegExp) =>
    lines.filter((line) => line.match(/#[\da-f]{6}/g)?.every((color) => shade.test(color))).length;
  const [dark, light] = [count(/^#([0-3].){3}/), count(/^#([e-f].){3}/)];
  if (dark <= light || spoken().has("background")) return;
  if (isAlone) {
    await attempt("background white");
    // What is typed next would otherwise be white on white.
    await rewrite((script) => {
      const own = script.findIndex((line) => line.trim() === `draw ${name} fit`);
      const line = script[own];
      return line ? script.toSpliced(own, 0, line.replace(/draw.*/s, "color black\n")) : undefined;
    });
  }
  const remedy = isAlone
    ? "so the background is now white, and the colour black"
    : "like the background. Try: background white";
  say("note", `${name} has black in it, ${remedy}.`);
}

/** An SVG can use only the fonts above it, so a new font's line moves above the first. */
function withFontRaised(lines: string[], name: string): string[] | undefined {
  const firstSvg = lines.findIndex((line) => /^use .*\.svgz?"? as /i.test(line));
  const own = lines.findIndex((line) => line.startsWith("use ") && line.trimEnd().endsWith(` as ${name}`));
  if (firstSvg < 0 || own < firstSvg || !lines[own]?.endsWith("\n")) return undefined;
  lines.splice(firstSvg, 0, ...lines.splice(own, 1));
  return lines;
}

async function place(path: string): Promise<void> {
  if (isSubtitles(path)) {
    // A second file is mostly another language, which would stand on top of the first.
    if (outline.peek().has_subtitles) say("note", `To show it too, add the line: subtitles ${word(path)}`);
    else await attempt(`subtitles ${word(path)}`);
    return;
  }
  // A table's name stands where a number could, so it must not read as one.
  const name = nameFor(isTable(path) ? path.replace(/^(.*\/)?(?=\d)/, "table ") : path);
  const here = shot.peek();
  const isAlone = outline.peek().shots.every(({ empty }) => empty);
  const outcome = await attempt([`use ${word(path)} as ${name}`, ...linesFor(path, name)].join("\n"));
  if (outcome?.kind === "failed" && outcome.problem.message.includes("there is no file")) {
    incomplete.value = [...incomplete.peek(), path];
  }
  if (outcome?.kind !== "done" || isSound(path) || isTable(path)) return;
  if (isFont(path)) {
    await rewrite((lines) => withFontRaised(lines, name));
    say("note", `Write in it after the line: font ${name}`);
  } else if (isSvg(path)) await lightenFor(name, isAlone);
  else seek(here?.empty ? here.start : (outline.peek().shots.at(-1)?.start ?? 0));
}

/** Places those of some new files that have a place, and the models that they may be parts of. */
export async function placeAll(paths: string[]): Promise<void> {
  const completed = paths.every(isPlaced) ? [] : incomplete.peek();
  const all = [...new Set([...completed, ...paths.filter(isPlaced)])];
  // Fonts go first, so that an SVG that comes with them can use them.
  all.sort((a, b) => Number(isFont(b)) - Number(isFont(a)));
  const wanted = all.filter((path) => project.files.peek().has(path) && !isNamed(path));
  incomplete.value = incomplete.peek().filter((path) => !all.includes(path));
  if (outline.peek().error && wanted.length > 0) {
    unplaced.value = [...unplaced.peek(), ...wanted];
    say("note", `${wanted.join(", ")} will go into the film when the mistake in the script is mended.`);
  } else for (const path of wanted) await place(path);
}

effect(() => {
  if (outline.error || unplaced.peek().length === 0) return;
  const paths = unplaced.peek();
  unplaced.value = [];
  queueMicrotask(() => void placeAll(paths));
});
