// Adds files to the project, and takes them out.
import { signal } from "@preact/signals";
import { word } from "../console/entries";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { ENTRY, encode } from "../engine/project";
import { outline, project } from "../state";

/** The core's limit, checked here too so that a larger file is never read. */
const MOST_BYTES = 256 << 20;

/** The script in the editor. */
export const openPath = signal(ENTRY);

const isScript = (path: string) => /\.(fly|scm)$/i.test(path);

function advice(path: string): string {
  if (path === ENTRY || outline.value.scripts.some(({ text }) => text.includes(path))) return "";
  if (isScript(path)) return ` Run it with: load ${word(path)}`;
  if (!/\.(png|jpe?g)$/i.test(path)) return " Flyby reads .fly and .scm scripts, and PNG and JPEG images.";
  const name = path.replace(/\.[^.]*$/, "").replace(/[^\p{L}\p{N}]+/gu, "-") || "picture";
  return ` Bring it in with: use ${word(path)} as ${name}`;
}

async function add(files: [string, Uint8Array][]): Promise<void> {
  try {
    await project.write(files);
    for (const [path] of files) say("edit", `Added ${path}.${advice(path)}`);
  } catch (error) {
    say("error", `Nothing was added: ${describe(error)}`);
  }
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
