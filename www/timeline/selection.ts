// The selected keys, and the commands that act on them.
import { computed } from "@preact/signals";
import type { ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { outline, perFilm, playhead, project, seek } from "../state";
import { dragToEdit } from "./dragging";
import { landmarks, snapped } from "./geometry";

export type Track = ShotOutline["tracks"][number];
export type Key = Track["keys"][number];

export interface Place {
  /** The name of a shot or of an overlay. */
  shot: string;
  name: string;
  /** Within the shot, when it was last seen. */
  frame: number;
  /** That of its line, which finds it again after any edit. */
  id: number | undefined;
}

export const selection = perFilm<Place[]>([]);
/** The symbol that the curve editor shows. */
export const chosenTrack = perFilm<string | undefined>(undefined);
/** The keys as they were when they were copied, each with its frame in the film. */
let copied: (Key & { name: string; shot: string })[] = [];

/** All that has tracks: the shots, and then the overlays. */
export const keyed = computed(() => [...outline.shots, ...outline.overlays]);

export const idOf = ({ shot, name, frame }: Omit<Place, "id">): string => JSON.stringify([shot, name, frame]);
export const placeOf = (within: ShotOutline, track: Track, { frame, id }: Key): Place => ({
  shot: within.name,
  name: track.name,
  frame,
  id,
});
const shotCalled = (name: string) => keyed.value.find((within) => within.name === name);
const keysOf = ({ shot, name }: Place) => shotCalled(shot)?.tracks.find((track) => track.name === name)?.keys ?? [];

export function keyAt(place: Place): Key | undefined {
  const keys = keysOf(place);
  return keys.find(({ id }) => id !== undefined && id === place.id) ?? keys.find(({ frame }) => frame === place.frame);
}

/** Where those that are still there are now, after whatever edits have come since. */
const located = (places: Place[]) =>
  places.flatMap((place) => {
    const key = keyAt(place);
    return key ? [{ ...place, frame: key.frame, id: key.id }] : [];
  });

export const selected = computed(() => located(selection.value));
export const selectedIds = computed(() => new Set(selected.value.map(idOf)));

/** One line for each shot that the places are in. */
function lines(command: string, places: Place[], options = ""): string {
  const line = ([shot, own]: [string, Place[]]) =>
    `${command} ${own.map(({ name, frame }) => `${word(name)} ${frame}`).join(" ")}${options} in ${word(shot)}`;
  return [...Map.groupBy(places, ({ shot }) => shot)].map(line).join("\n");
}

export const changeLine = (place: Place, change: string): string => lines("change-key", [place], ` ${change}`);
const shifted = (places: Place[], by: number) =>
  located(places.map((own) => ({ ...own, frame: own.frame + by, id: undefined })));

export async function deleteKeys(): Promise<void> {
  const places = selected.value;
  if (places.length > 0 && (await perform(() => lines("delete-keys", located(places))))) selection.value = [];
}

export async function copyKeys(): Promise<void> {
  const places = selected.value;
  await project.settled();
  copied = located(places).flatMap((place) => {
    const key = keyAt(place);
    return key ? [{ ...key, ...place, frame: (shotCalled(place.shot)?.start ?? 0) + key.frame }] : [];
  });
}

/** The earliest copied key lands on the playhead, and keys of one shot stay together. An overlay's stay in it. */
export async function pasteKeys(): Promise<void> {
  const at = playhead.value;
  let places: Place[] = [];
  function entry(): string {
    const { shots, overlays } = outline.peek();
    const by = at - Math.min(...copied.map(({ frame }) => frame));
    const isOneMove = copied.every(({ shot }) => shot === copied[0]?.shot);
    const pasted = copied.map(({ shot, name, frame, value, law, handles }) => {
      const has = ({ start }: ShotOutline) => start <= (isOneMove ? at : frame + by);
      const within = overlays.find((overlay) => overlay.name === shot && has(overlay)) ?? shots.findLast(has);
      const place = { shot: within?.name ?? "", name, frame: frame + by - (within?.start ?? 0), id: undefined };
      const way = law === "bezier" ? `bezier ${handles.join(" ")}` : law;
      return [place, `put-key ${word(name)} ${place.frame} ${value} ${way} in ${word(place.shot)}`] as const;
    });
    places = pasted.map(([place]) => place);
    return pasted.map(([, line]) => line).join("\n");
  }
  if (await perform(entry)) selection.value = located(places);
}

export function select(place: Place, adding: boolean): void {
  const others = selected.value.filter((own) => idOf(own) !== idOf(place));
  const isIn = selectedIds.value.has(idOf(place));
  chosenTrack.value = place.name;
  if (adding) selection.value = isIn ? others : [...others, place];
  else if (!isIn) selection.value = [place];
}

/** Makes Ctrl+C and Delete mean the keys, and not some text that was selected or typed in before. */
export function takeFocus({ currentTarget }: Event): void {
  getSelection()?.removeAllRanges();
  (currentTarget as HTMLElement).closest<HTMLElement>("button, .tracks")?.focus({ preventScroll: true });
}

/** How far some keys can go back and on. Past a cut, a key would be hidden under the next shot. */
function leeway(places: Place[]): [number, number] {
  const room = ({ shot, frame }: Place) => {
    const within = shotCalled(shot);
    return within?.grows || within === outline.shots.at(-1) ? Infinity : (within?.frames ?? 0) - 1 - frame;
  };
  return [-Math.min(...places.map(({ frame }) => frame)), Math.max(0, Math.min(...places.map(room)))];
}

/** Drags the selected keys. In the curve editor, `valueAt` turns pixels down into the pressed key's value. */
export function pressKey(
  press: PointerEvent,
  place: Place,
  valueAt?: (down: number) => string | undefined,
  ended?: () => void,
): void {
  takeFocus(press);
  select(place, press.shiftKey);
  const places = selected.value;
  const ids = selectedIds.value;
  const start = shotCalled(place.shot)?.start ?? 0;
  const marks = landmarks((shot, name, frame) => ids.has(idOf({ shot, name, frame })));
  const [least, most] = leeway(places);
  dragToEdit(press, {
    entry(frames, down) {
      const by = Math.min(Math.max(snapped(start + place.frame + frames, marks) - start - place.frame, least), most);
      const value = valueAt?.(down);
      const change =
        value === undefined ? "" : `\n${changeLine({ ...place, frame: place.frame + by }, `value ${value}`)}`;
      return [
        lines(press.altKey ? "copy-keys" : "move-keys", places, ` by ${by}`) + change,
        () => (selection.value = shifted(places, by)),
      ];
    },
    ended(keep) {
      if (!keep) selection.value = places;
      ended?.();
    },
    click() {
      ended?.();
      if (press.shiftKey) return;
      selection.value = [place];
      seek(start + place.frame);
    },
  });
}

/** Moves keys by a step, or on to the next frames that are free. At the end of their room they stay. */
function stepLine(places: Place[], step: number): string | undefined {
  const [least, most] = leeway(places);
  const ids = new Set(places.map(idOf));
  const isTaken = (by: number) =>
    places.some((place) =>
      keysOf(place).some(({ frame }) => frame === place.frame + by && !ids.has(idOf({ ...place, frame }))),
    );
  let by = Math.min(Math.max(step, least), most);
  while (by !== 0 && isTaken(by)) by += Math.sign(step);
  return by !== 0 && least <= by && by <= most ? lines("move-keys", places, ` by ${by}`) : undefined;
}

/** The keyboard on a key. In the curve editor, `raised` gives a value so many steps up. */
export function keyDown(event: KeyboardEvent, place: Place, raised?: (value: number, steps: number) => string): void {
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0;
  const by = steps * (event.shiftKey ? 10 : 1);
  const isAlong = /Left|Right/.test(event.key);
  // The page's own shortcuts delete and copy the selection.
  if (["Delete", "Backspace", "c"].includes(event.key)) select(place, false);
  if (["Enter", " "].includes(event.key)) select(place, event.shiftKey);
  else if (by === 0 || (!isAlong && !raised)) return;
  event.preventDefault();
  if (event.key === "Enter") seek((shotCalled(place.shot)?.start ?? 0) + place.frame);
  if (by === 0) return;
  select(place, false);
  const places = selected.value;
  const raise = (own: Place) => changeLine(own, `value ${raised?.(keyAt(own)?.number ?? 0, by) ?? ""}`);
  void perform(() => (isAlong ? stepLine(located(places), by) : located([place]).map(raise).join()));
}

/** Sorts by the identities of lines, so that nothing loses its place in the page, and the focus, as it moves. */
export const inLastingOrder = <T>(items: T[], id: (item: T) => number | undefined): T[] =>
  items.toSorted((a, b) => (id(a) ?? -1) - (id(b) ?? -1));
