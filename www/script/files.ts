// Adds files to the project, and takes them out.
import { signal } from "@preact/signals";
import { perform, word } from "../console/entries";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { ENTRY, encode } from "../engine/project";
import { outline, playhead, playing, project, seek, shot } from "../state";
import { station } from "../workshop/bench";

/** The core's limit, checked here too so that a larger file is never read. */
const MOST_BYTES = 256 << 20;

const STAGED_SECONDS = 4;

/** The script in the editor. */
export const openPath = signal(ENTRY);

let waiting: string[] = [];

const isScript = (path: string) => /\.(fly|scm)$/i.test(path);

/** It goes into the film as soon as it is added. */
const isModel = (path: string) =>
  isSound(path) || /\.(obj|stl|gltf|glb|bpt|flym|svg|pdb\d*|ent|cif|mmcif|(pdb|cif)\.(gz|txt))$/i.test(path);
const isSound = (path: string) => /\.(wav|mp3|ogg|oga|opus|flac|m4a|aac)$/i.test(path);
const isImage = (path: string) => /\.(png|jpe?g)$/i.test(path);
const isNamed = (path: string) => path === ENTRY || outline.value.scripts.some(({ text }) => text.includes(path));

/** A name made from a file's, that the scripts do not have yet. */
function nameFor(path: string): string {
  const stem =
    path
      .replace(/\.[^.]*$/, "")
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "thing";
  const isTaken = (name: string) =>
    outline.value.scripts.some(({ text }) =>
      new RegExp(`(as|shot|object|texture|bump|matte|terrain|draw) +"?${name}("|\\s|$)`).test(text),
    );
  let [name, count] = [stem, 1];
  while (isTaken(name)) name = `${stem}-${++count}`;
  return name;
}

function advice(path: string): string {
  if (isNamed(path)) return "";
  if (isScript(path)) return ` Run it with: load ${word(path)}`;
  return isImage(path) ? ` Bring it in with: use ${word(path)} as ${nameFor(path)}, then: draw ${nameFor(path)}` : "";
}

/** Frames a model in the shot under the playhead if that is empty, or else in a new one. An SVG gets a layer. */
async function stage(path: string): Promise<void> {
  const [name, here] = [nameFor(path), shot.value];
  const lines = [`use ${word(path)} as ${name}`];
  if (isSound(path)) {
    const at = playing.value ? 0 : playhead.value - (here?.start ?? 0);
    await perform([...lines, `sound ${name} at ${at}`].join("\n"));
    return;
  }
  if (/\.svg$/i.test(path)) {
    await perform([...lines, ...(here?.empty ? [] : ["layer"]), `draw ${name} fit`].join("\n"));
    return;
  }
  if (!here?.empty) lines.push(`shot ${name} ${Math.round(STAGED_SECONDS * outline.value.fps)}`);
  lines.push(
    `orbit distance ${(3.1 * Math.max(1, outline.value.height / outline.value.width)).toFixed(1)} azimuth 30 elevation 20`,
  );
  // These two formats have z up.
  if (/\.(stl|bpt)$/i.test(path)) lines.push("rotate -90 x");
  if (await perform([...lines, `draw ${name} fit`].join("\n")))
    seek(here?.empty ? here.start : (outline.value.shots.at(-1)?.start ?? 0));
}

async function add(files: [string, Uint8Array][]): Promise<void> {
  try {
    await project.write(files);
  } catch (error) {
    say("error", `Nothing was added: ${describe(error)}`);
    return;
  }
  // A model that came without its parts is staged when they follow.
  const models = [...new Set([...waiting, ...files.map(([path]) => path).filter(isModel)])].filter((it) =>
    project.files.peek().has(it),
  );
  for (const [path] of files) {
    if (!isScript(path) && !isImage(path) && !isModel(path) && !/\.(mtl|bin|txt|csv)$/i.test(path)) {
      say(
        "note",
        `Added ${path}, but Flyby reads only scripts, PNG, JPEG and SVG pictures, PDB and mmCIF molecules, sounds, CSV and Horizons tables, and OBJ, STL, glTF and .bpt models.`,
      );
    } else if (station.value && isImage(path) && !isNamed(path)) await perform(`use ${word(path)} as ${nameFor(path)}`);
    else say("edit", `Added ${path}.${models.length > 0 ? "" : advice(path)}`);
  }
  for (const path of models.filter((it) => !isNamed(it))) await stage(path);
  waiting = models.filter((path) => /\.gltf$/i.test(path) && !isNamed(path));
}

export async function addFiles(files: Iterable<File>): Promise<void> {
  const read: [string, Uint8Array][] = [];
  for (const file of [...files]) {
    try {
      if (file.size > MOST_BYTES) throw new Error("it is larger than the limit of 256 MB");
      if (project.files.peek().has(file.name) && !confirm(`Replace ${file.name} in this project?`)) continue;
      read.push([file.name.normalize(), new Uint8Array(await file.arrayBuffer())]);
    } catch (error) {
      say("error", `${file.name} was not added: ${describe(error)}`);
    }
  }
  await add(read);
}

export async function newScript(): Promise<void> {
  const name = prompt("Name of the new script, ending in .fly or .scm", "scene.scm")?.trim();
  if (!name) return;
  const path = isScript(name) ? name : `${name}.fly`;
  if (!project.files.peek().has(path)) await add([[path, encode("")]]);
  openPath.value = path;
}

export async function removeFile(path: string): Promise<void> {
  await project.write([[path, undefined]]);
  say("edit", `Removed ${path}. Undo brings it back.`);
}
