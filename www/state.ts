// What the panels share: the project, its workers, and signals for all that they show.
import { type Signal, batch, computed, effect, signal } from "@preact/signals";
import type { BackEnd, Insertion } from "../pkg/flyby";
import { fetchAsset } from "./engine/assets";
import { Painters } from "./engine/painters";
import { Pool } from "./engine/pool";
import { Project } from "./engine/project";
import { recall, remember } from "./parts/remembered";

/** Each worker holds its own copy of every map, so more than this costs more memory than it saves time. */
const MOST_WORKERS = 8;

function workerCount(): number {
  const asked = Math.trunc(Number(new URLSearchParams(location.search).get("workers")));
  return asked > 0 ? Math.min(asked, 64) : Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS);
}

export const project = new Project();
/** The copies of the project that downloads are made from. */
export const snapshots = new Set<Project>();
const asset = (id: string) => fetchAsset([...snapshots, project], id);
export const pool = new Pool(workerCount(), asset);
export const painters = new Painters(pool, asset);
export const gpuState = computed(() => painters.gpu.value?.state.value);
/** What the viewer is asked to paint with. */
export const renderer = signal<BackEnd>("auto");

export function chooseRenderer(wanted: BackEnd): void {
  renderer.value = wanted;
  remember("renderer", wanted === "auto" ? undefined : wanted);
  painters.choose(wanted);
}

chooseRenderer((["gpu", "cpu"] as const).find((own) => own === recall("renderer")) ?? "auto");

/** Counts the films that have been opened. */
export const opened = signal(0);

/** A signal for a choice that is about the open film, and so starts afresh with the next. */
export function perFilm<T>(initial: T): Signal<T> {
  const own = signal(initial);
  opened.subscribe(() => (own.value = initial));
  return own;
}

export const outline = project.outline;
export const ready = computed(() => outline.shots.length > 0);
export const playhead = signal(0);
export const playing = signal(false);
/** Counts the moves of the playhead that playback goes on from. */
export const jumps = signal(0);
export const presenting = signal(false);
export const looping = signal(true);
export const pingPong = signal(false);
export const speed = signal(1);
export const insertion = signal<Insertion>({ layer: 0, file: undefined, line: 0 });
export const shot = computed(() => outline.shots.findLast(({ start }) => start <= playhead.value));
export const dialog = signal<
  "films" | "new" | "versions" | "help" | "credits" | "library" | "export" | "planet" | "flight" | "sky"
>();
/** The addresses of the things and sounds that are selected. */
export const selection = perFilm<string[]>([]);
export type Tab = "selection" | "shot" | "film" | "knobs";
/** The inspector's. */
export const tab = perFilm<Tab>("knobs");
export const showsScript = signal(recall("script") !== "hidden");

effect(() => {
  playhead.value = Math.min(playhead.peek(), outline.frames - 1);
});

showsScript.subscribe((shows) => remember("script", shows ? undefined : "hidden"));

/** Stops playback on a frame. */
export function seek(frame: number): void {
  batch(() => {
    playing.value = false;
    playhead.value = Math.max(0, Math.min(frame, outline.frames - 1));
  });
}

/** Moves the playhead, without stopping playback. */
export function jump(frame: number): void {
  batch(() => {
    playhead.value = frame;
    jumps.value++;
  });
}

export function togglePlaying(): void {
  batch(() => {
    const [first, last] = outline.playback;
    if (!playing.value && playhead.value === last) playhead.value = first;
    playing.value = !playing.value;
  });
}

/** Finds where console entries go: to `layer` from now on, if it is given. */
export async function locateInsertion(layer?: number): Promise<void> {
  insertion.value = await project.ask("insertion", { layer, playhead: playhead.peek() });
}
