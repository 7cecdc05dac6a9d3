// What the panels share: the project, its workers, and signals for all that they show.
import { batch, computed, signal } from "@preact/signals";
import firstFilm from "../assets/films/saturn.fly?raw";
import type { Insertion, Outline } from "../pkg/flyby";
import { fetchAsset } from "./engine/assets";
import { Pool } from "./engine/pool";
import { ENTRY, Project, encode } from "./engine/project";

/** Each worker holds its own copy of every map, so more than this costs more memory than it saves time. */
const MOST_WORKERS = 8;

function workerCount(): number {
  const asked = Math.trunc(Number(new URLSearchParams(location.search).get("workers")));
  return asked > 0 ? Math.min(asked, 64) : Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS);
}

export const project = new Project(new Map([[ENTRY, encode(firstFilm)]]));
export const pool = new Pool(workerCount(), (id) => fetchAsset(project, id));

export const outline = signal<Outline>({
  width: 1920,
  height: 1080,
  fps: 24,
  frames: 1,
  playback: [0, 0],
  debugging: undefined,
  output: "",
  shots: [],
  scripts: [],
  others: [],
  error: undefined,
  warnings: [],
});
export const ready = computed(() => outline.value.shots.length > 0);
export const playhead = signal(0);
export const playing = signal(false);
export const looping = signal(true);
export const insertion = signal<Insertion>({ layer: 0, file: undefined, line: 0 });
export const shot = computed(() => outline.value.shots.findLast(({ start }) => start <= playhead.value));

/** Shows the project as it now stands. */
export async function refresh(): Promise<void> {
  const latest = await project.outline();
  batch(() => {
    outline.value = latest;
    playhead.value = Math.min(playhead.value, latest.frames - 1);
  });
}

/** Stops playback on a frame. */
export function seek(frame: number): void {
  batch(() => {
    playing.value = false;
    playhead.value = Math.max(0, Math.min(frame, outline.value.frames - 1));
  });
}

export function togglePlaying(): void {
  batch(() => {
    const [first, last] = outline.value.playback;
    if (!playing.value && playhead.value === last) playhead.value = first;
    playing.value = !playing.value;
  });
}

/** Finds where console entries go: to `layer` from now on, if it is given. */
export async function locateInsertion(layer?: number): Promise<void> {
  insertion.value = await project.ask((studio) => studio.insertion(playhead.peek(), layer));
}
