// Adds files to the project, and takes them out.
import { perform, word } from "../console/entries";
import { say } from "../console/log";
import { type Contents, ENTRY, copyOf, encode, isEqual, isScript, textOf } from "../engine/files";
import { describe } from "../engine/helper";
import { perFilm, project } from "../state";
import { station } from "../workshop/bench";
import { isNamed, isPlaced, nameFor, placeAll } from "./placing";

type Added = [path: string, contents: Contents];

/** The script in the editor. */
export const openPath = perFilm(ENTRY);
/** The model that was added last. Its parts may follow. */
const lastModel = perFilm<string | undefined>(undefined);

const isImage = (path: string) => /\.(png|jpe?g|webp|gif)$/i.test(path);
/** Apple's photographs, for which `info` says how to convert them. */
const isHeic = (path: string) => /\.hei[cf]$/i.test(path);
const hasParts = (path: string) => /\.(obj|gltf)$/i.test(path);
const stemOf = (path: string) => path.replace(/\.[^.]*$/, "");

/** Whether the project has another file under its name. */
function clashes([path, contents]: Added): boolean {
  const known = project.files.peek().get(path);
  return known !== undefined && !isEqual(known, contents);
}

function advice(path: string): string {
  if (isNamed(path)) return "";
  if (isScript(path)) return ` Run it with: load ${word(path)}`;
  return isImage(path) ? ` Bring it in with: use ${word(path)} as ${nameFor(path)}, then: draw ${nameFor(path)}` : "";
}

async function add(files: Added[]): Promise<void> {
  try {
    await project.write(files);
  } catch (error) {
    say("error", `Nothing was added: ${describe(error)}`);
    return;
  }
  const paths = files.map(([path]) => path);
  for (const path of paths) {
    if (isHeic(path)) await perform(`info ${word(path)}`);
    else if (!isScript(path) && !isImage(path) && !isPlaced(path) && !/\.(mtl|bin|txt)$/i.test(path)) {
      say(
        "note",
        `Added ${path}, but Flyby reads only scripts, PNG, JPEG, WebP, GIF and SVG pictures, fonts, PDB and mmCIF molecules, sounds, CSV and Horizons tables, and OBJ, STL, glTF and .bpt models.`,
      );
    } else if (station.value && isImage(path) && !isNamed(path)) await perform(`use ${word(path)} as ${nameFor(path)}`);
    else say("edit", `Added ${path}.${paths.some(isPlaced) ? "" : advice(path)}`);
  }
  await placeAll(paths);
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

export async function addFiles(files: Iterable<File>): Promise<void> {
  const read: Added[] = [];
  for (const file of [...files]) {
    try {
      await project.ask("checkSize", { path: file.name, size: file.size });
      read.push([file.name.normalize(), await copyOf(file)]);
    } catch (error) {
      say("error", `${file.name} was not added: ${describe(error)}`);
    }
  }
  const isWanted = (file: Added) => !clashes(file) || confirm(`Replace ${file[0]} in this project?`);
  const wanted = (read.some(([path]) => hasParts(path)) ? undefined : renamed(read)) ?? housed(read).filter(isWanted);
  lastModel.value = read.length === 1 ? read.find(([path]) => hasParts(path))?.[0] : undefined;
  await add(wanted);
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
