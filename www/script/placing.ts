// Puts a file that has been added into the film.
import { effect } from "@preact/signals";
import { add } from "../adding/adding";
import { word } from "../console/entries";
import { say } from "../console/log";
import { ENTRY, isScript, textOf } from "../engine/files";
import { outline, perFilm, playhead, playing, project, selection, shot } from "../state";
import { selectedRows } from "../things/selection";
import { tell } from "../viewer/notice";

export const isImage = (path: string): boolean => /\.(png|jpe?g|webp|gif)$/i.test(path);
const isFont = (path: string): boolean => /\.(ttf|otf|ttc|woff2?)$/i.test(path);
const isModel = (path: string): boolean => /\.(obj|gltf)$/i.test(path);
/** It is read by way of another file, or by a line that says more. */
const isPart = (path: string): boolean =>
  /\.(mtl|bin|ktx2)$/i.test(path) || /(?<!\.(pdb|cif|sdf|mol2?|xyz))\.txt$/i.test(path);

/** Files that wait for a mistake in the script to be mended, and models that wait for their parts. */
const unplaced = perFilm<string[]>([]);
const incomplete = perFilm<string[]>([]);

/** The words and the quoted texts of the scripts, without their comments. */
function spoken(): Set<string> {
  const tokens = outline.peek().scripts.flatMap(({ text }) => text.match(/["“][^"”\n]*["”]|;.*|[^\s()'";]+/g) ?? []);
  return new Set(tokens.map((token) => token.replace(/^["“](.*)["”]$/, "$1")));
}

export const isNamed = (path: string): boolean => path === ENTRY || spoken().has(path);

/** A font shows in the words that are selected, or else in a new title, unless another file may want it. */
async function showFont(path: string, step: number | undefined): Promise<void> {
  const name = outline
    .peek()
    .scripts.flatMap(({ text }) => text.split(`use ${word(path)} as `)[1]?.match(/^\S+/) ?? [])[0];
  const texts = () =>
    selectedRows.peek().filter(({ command, is_written }) => ["text", "letters"].includes(command) && is_written);
  if (!name || (texts().length === 0 && [...project.files.peek().keys()].some((other) => /\.svgz?$/i.test(other))))
    return;
  const addresses = texts().map(({ address }) => address);
  if (addresses.length === 0) await add(`add title ${word(name)}`, step);
  for (const address of addresses.length > 0 ? addresses : selection.peek())
    await add(`change-thing ${word(address)} font ${word(name)}`, step);
}

export interface Placing {
  /** The step of the history that has brought the files in. */
  step?: number;
  frame?: number;
  /** A sound is a voice, which the film grows to hold. */
  isVoice?: boolean;
  /** The files that the project had already, just as they are. They are placed once more. */
  repeated?: string[];
}

/** Places those of some files that have a place, and the models that they may be parts of. */
export async function placeAll(paths: string[], { step, frame, isVoice, repeated }: Placing = {}): Promise<void> {
  const mayComplete = paths.some((path) => isPart(path) || isImage(path));
  const models = [...(mayComplete ? incomplete.peek() : []), ...paths.filter(isModel)];
  const texts = [...project.files.peek()]
    .filter(([path]) => isModel(path) || /\.mtl$/i.test(path))
    .map(([, contents]) => textOf(contents) ?? "");
  const isMap = (path: string) =>
    isImage(path) && (models.length > 0 || texts.some((text) => text.includes(path.replace(/.*\//, ""))));
  const all = [...new Set([...models, ...paths.filter((path) => !isPart(path) && !isMap(path))])];
  // Fonts go first, so that an SVG that comes with them can use them.
  all.sort((a, b) => Number(isFont(b)) - Number(isFont(a)));
  const wanted = all.filter((path) => project.files.peek().has(path));
  incomplete.value = incomplete.peek().filter((path) => !all.includes(path));
  if (outline.peek().error && wanted.length > 0) {
    unplaced.value = [...unplaced.peek(), ...wanted];
    const message = `${wanted.join(", ")} will go into the film when the mistake in the script is mended.`;
    say("note", message);
    tell({ message, place: outline.peek().error?.place });
    return;
  }
  // What is dropped on a film that plays is for the whole of its shot.
  const at = frame ?? (playing.peek() ? (shot.peek()?.start ?? 0) : playhead.peek());
  // A file that the scripts name has just been replaced or supplied, unless it is the very one that they have.
  const isWanted = (path: string) => !isNamed(path) || (repeated?.includes(path) === true && !isScript(path));
  for (const path of wanted) {
    if (!isWanted(path)) continue;
    const failure = await add(`add file ${word(path)}${isVoice ? " whole" : ""}`, step, at);
    if (/there is no file|is not beside it/.test(failure ?? "")) incomplete.value = [...incomplete.peek(), path];
    if (failure === undefined && isFont(path) && wanted.length === 1) await showFont(path, step);
  }
}

effect(() => {
  if (outline.error || unplaced.peek().length === 0) return;
  const paths = unplaced.peek();
  unplaced.value = [];
  queueMicrotask(() => void placeAll(paths));
});
