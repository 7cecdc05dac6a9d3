// The selected keys, and the commands that act on them.
import { computed, signal } from "@preact/signals";
import type { ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { outline, playhead, seek, shot } from "../state";
import { dragToEdit } from "./dragging";
import { landmarks, snapped } from "./geometry";

export type Track = ShotOutline["tracks"][number];
export type Key = Track["keys"][number];

export interface Place {
  shot: string;
  name: string;
  /** Within the shot. */
  frame: number;
}

export const selection = signal<Place[]>([]);
/** The symbol that the curve editor shows. */
export const chosenTrack = signal<string>();
let copied: Place[] = [];

export const idOf = ({ shot, name, frame }: Place): string => JSON.stringify([shot, name, frame]);
export const selectedIds = computed(() => new Set(selection.value.map(idOf)));
const shotCalled = (name: string) => outline.value.shots.find((it) => it.name === name);

export function keyAt({ shot, name, frame }: Place): Key | undefined {
  return shotCalled(shot)
    ?.tracks.find((it) => it.name === name)
    ?.keys.find((it) => it.frame === frame);
}

/** Those that are still there after whatever edits have come since. */
export const selected = computed(() => selection.value.filter(keyAt));

/** One line for each shot that the places are in. */
function lines(command: string, places: Place[], options = ""): string {
  const line = ([shot, own]: [string, Place[]]) =>
    `${command} ${own.map(({ name, frame }) => `${word(name)} ${frame}`).join(" ")}${options} in ${word(shot)}`;
  return [...Map.groupBy(places, ({ shot }) => shot)].map(line).join("\n");
}

export const changeLine = (place: Place, change: string): string => lines("change-key", [place], ` ${change}`);
const shifted = (places: Place[], by: number) => places.map((it) => ({ ...it, frame: it.frame + by }));

export async function deleteKeys(): Promise<void> {
  if (selected.value.length > 0 && (await perform(lines("delete-keys", selected.value)))) selection.value = [];
}

export function copyKeys(): void {
  copied = selected.value;
}

/** The earliest copied key lands on the playhead. */
export async function pasteKeys(): Promise<void> {
  const [target, keys] = [shot.value, copied.filter((it) => it.shot === copied[0]?.shot)];
  if (!target || keys.length === 0) return;
  const by = playhead.value - target.start - Math.min(...keys.map(({ frame }) => frame));
  if (await perform(lines("copy-keys", keys, ` by ${by} to ${word(target.name)}`))) {
    selection.value = shifted(keys, by).map((it) => ({ ...it, shot: target.name }));
  }
}

export function select(place: Place, adding: boolean): void {
  const [others, isIn] = [selected.value.filter((it) => idOf(it) !== idOf(place)), selectedIds.value.has(idOf(place))];
  chosenTrack.value = place.name;
  if (adding) selection.value = isIn ? others : [...others, place];
  else if (!isIn) selection.value = [place];
}

/** Drags the selected keys. In the curve editor, `valueAt` turns pixels down into the pressed key's value. */
export function pressKey(
  press: PointerEvent,
  place: Place,
  valueAt?: (down: number) => string | undefined,
  ended?: () => void,
): void {
  select(place, press.shiftKey);
  const [places, ids, start] = [selected.value, selectedIds.value, shotCalled(place.shot)?.start ?? 0];
  const marks = landmarks((shot, name, frame) => ids.has(idOf({ shot, name, frame })));
  const earliest = Math.min(...places.map(({ frame }) => frame));
  // Past a cut, a key would be hidden under the next shot.
  const room = ({ shot, frame }: Place) =>
    shot === outline.value.shots.at(-1)?.name ? Infinity : (shotCalled(shot)?.frames ?? 0) - 1 - frame;
  const most = Math.max(0, Math.min(...places.map(room)));
  dragToEdit(press, {
    entry(frames, down) {
      const by = Math.min(
        Math.max(snapped(start + place.frame + frames, marks) - start - place.frame, -earliest),
        most,
      );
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

/** The keyboard on a key. In the curve editor, `raised` gives its value so many steps up. */
export function keyDown(event: KeyboardEvent, place: Place, raised?: (steps: number) => string): void {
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
  if (!isAlong) void perform(changeLine(place, `value ${raised?.(by) ?? ""}`));
  else
    void perform(lines("move-keys", places, ` by ${by}`)).then(
      (done) => done && (selection.value = shifted(places, by)),
    );
}
