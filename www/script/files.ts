// Adds files to the project, and takes them out.
import { add } from "../adding/adding";
import { word } from "../console/entries";
import { say } from "../console/log";
import { type Contents, ENTRY, copyOf, encode, isEqual, isScript, textOf } from "../engine/files";
import { describe } from "../engine/helper";
import { outline, perFilm, project } from "../state";
import { tell } from "../viewer/notice";
import { station } from "../workshop/bench";
import { isImage, isNamed, placeAll } from "./placing";

type Added = [path: string, contents: Contents];

/** The script in the editor. */
export const openPath = perFilm(ENTRY);
/** The model that was added last. Its parts may follow. */
const lastModel = perFilm<string | undefined>(undefined);

const hasParts = (path: string) => /\.(obj|gltf)$/i.test(path);
const stemOf = (path: string) => path.replace(/\.[^.]*$/, "");

/** Whether the project has another file under its name. */
function clashes([path, contents]: Added): boolean {
  const known = project.files.peek().get(path);
  return known !== undefined && !isEqual(known, contents);
}

/** Puts files into the project, and gives the step of the history that has done so, if any has. */
async function write(files: Added[]): Promise<number | undefined> {
  const isNew = ([path, contents]: Added) => !isEqual(project.files.peek().get(path), contents);
  const fresh = files.filter(isNew);
  await project.write(fresh);
  for (const [path] of fresh) say("edit", `Added ${path}.`);
  return fresh.length > 0 ? outline.peek().step : undefined;
}

/** A name for an image that the workshop is to paint on or trace. */
function nameFor(path: string): string {
  const stem =
    stemOf(path)
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "image";
  const isTaken = (name: string) =>
    outline.peek().scripts.some(({ text }) => new RegExp(`(as|picture|object|cel) +"?${name}("|\\s|$)`).test(text));
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}

/** Exporters give every model's materials and maps the same names, so a model whose parts would replace another's gets a folder. */
function housed(files: Added[]): Added[] {
  const known = project.files.peek();
  const [model] = files.find(([path]) => hasParts(path)) ?? [];
  if (model === undefined || known.has(model)) return files;
  const folder = `${stemOf(model)}/`;
  return known.has(folder + model) || files.some(clashes)
    ? files.map(([path, contents]) => [folder + path, contents])
    : files;
}

/** Materials that follow their OBJ alone, under a name that an earlier model has too, take the name of their own model. */
function renamed(files: Added[]): Added[] | undefined {
  const model = lastModel.peek() ?? "";
  const [materials] = files.filter((file) => /\.mtl$/i.test(file[0]) && clashes(file));
  const names = (contents: Contents | undefined, path: string) =>
    textOf(contents)
      ?.split(/\r?\n/)
      .some((line) => line.trim() === `mtllib ${path}`);
  const users = [...project.files.peek()].filter(
    ([path, contents]) => materials && hasParts(path) && names(contents, materials[0]),
  );
  if (!materials || users.length < 2 || !users.some(([path]) => path === model)) return undefined;
  const own = `${stemOf(model)}-${materials[0]}`;
  const text = textOf(project.files.peek().get(model))?.replace(`mtllib ${materials[0]}`, () => `mtllib ${own}`);
  return [...files.filter((file) => file !== materials), [own, materials[1]], [model, encode(text ?? "")]];
}

/** Reads files from the user's disk, under the paths that they are to have. */
async function taken(files: Iterable<File>): Promise<Added[]> {
  const read: Added[] = [];
  for (const file of [...files]) {
    try {
      await project.ask("checkSize", { path: file.name, size: file.size });
      read.push([file.name.normalize(), await copyOf(file)]);
    } catch (error) {
      complain(`${file.name} was not added: ${describe(error)}`);
    }
  }
  const isWanted = (file: Added) => !clashes(file) || confirm(`Replace ${file[0]} in this project?`);
  const wanted = (read.some(([path]) => hasParts(path)) ? undefined : renamed(read)) ?? housed(read).filter(isWanted);
  lastModel.value = read.length === 1 ? read.find(([path]) => hasParts(path))?.[0] : undefined;
  return wanted;
}

function complain(message: string): void {
  say("error", message);
  tell({ message });
}

/** Adds files to the project, and puts them into the film at the playhead or at a frame. */
export async function addFiles(files: Iterable<File>, frame?: number, isVoice = false): Promise<void> {
  const wanted = await taken(files);
  const repeated = wanted.filter((file) => project.files.peek().has(file[0]) && !clashes(file)).map(([path]) => path);
  let step;
  try {
    step = await write(wanted);
  } catch (error) {
    complain(`Nothing was added: ${describe(error)}`);
    return;
  }
  const paths = wanted.map(([path]) => path);
  const traced = paths.filter((path) => station.peek() && isImage(path));
  for (const path of traced.filter((own) => !isNamed(own))) await add(`use ${word(path)} as ${nameFor(path)}`, step);
  await placeAll(
    paths.filter((path) => !traced.includes(path)),
    { step, frame, isVoice, repeated },
  );
}

/** Adds files to the project for a line that is to name the first of them, or the model among them. */
export async function keepFiles(files: File[], entry: (path: string) => string): Promise<void> {
  const wanted = await taken(files);
  const [path] = wanted.find(([own]) => hasParts(own)) ?? wanted[0] ?? [];
  try {
    if (path !== undefined) await add(entry(path), await write(wanted));
  } catch (error) {
    complain(`Nothing was added: ${describe(error)}`);
  }
}

export async function newScript(): Promise<void> {
  const name = prompt("Name of the new script, ending in .fly or .scm", "scene.scm")?.trim();
  if (!name) return;
  const path = isScript(name) ? name : `${name}.fly`;
  if (!project.files.peek().has(path)) await write([[path, encode("")]]);
  openPath.value = path;
}

export async function removeFile(path: string): Promise<void> {
  await project.write([[path, undefined]]);
  say("edit", `Removed ${path}. Undo brings it back.`);
}
