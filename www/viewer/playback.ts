// Plays the film against the clock. When frames come too slowly they get coarser, and then some are left out.
import { effect, signal, untracked } from "@preact/signals";
import { WorkerLost } from "../engine/helper";
import type { Shown } from "../engine/painters";
import { accompany, hush } from "../sound/speaker";
import { looping, outline, painters, playhead, playing, project } from "../state";
import { cached, keep } from "./cache";
import { type Screen, passesOf, sized, tellTrouble } from "./screen";

/** Shares of the useful width, finest first. */
const SCALES = [1, 0.75, 0.5, 0.35];
/** The share of the workers' time that rendering may take; the page needs the rest. */
const MOST_LOAD = 0.7;
/** The share of a frame's time in which a graphics card may sum its samples. */
const SAMPLING_LOAD = 0.4;
/** For this long after an edit, few frames are rendered ahead, so that the picture follows a drag. */
const LIVELY_MS = 600;

/** How playback is falling short of the film, if it is. */
export const shortfall = signal("");

export interface Run {
  rate: number;
  first: number;
  last: number;
  pingPong: boolean;
}

function ordinal(count: number): string {
  return `${count}${["th", "st", "nd", "rd"][count < 20 ? count : count % 10] ?? "th"}`;
}

/** Plays from the playhead, and returns the way to stop. */
export function play(screen: Screen, { rate, first, last, pingPong }: Run): () => void {
  const stopped = new AbortController();
  // A tick is a frame counted on through every round.
  const length = last - first;
  const round = pingPong ? Math.max(2 * length, 1) : length + 1;
  const frameOf = (tick: number) => first + Math.min(tick % round, pingPong ? round - (tick % round) : length);
  const start = playhead.peek() > last ? 0 : Math.max(playhead.peek() - first, 0);

  const finished = new Map<number, { strip: Shown; kept: boolean }>();
  let shown = start - 1;
  let asked = start - 1;
  let pending = 0;
  let refining = false;
  let editedAt = 0;
  /** An edit is waiting for its picture, and one is being made. */
  let isEdited = false;
  let isCatchingUp = false;
  /** This withdraws the frames that were asked for before an edit. */
  let current = new AbortController();
  let origin: { time: number; tick: number } | undefined;
  /** Milliseconds for a pixel of width squared, which does not depend on the scale. */
  let cost = 0;
  let scale = 0;
  let stride = 1;
  let missing = false;

  const lastTick = () =>
    looping.peek()
      ? Infinity
      : (Math.floor(Math.max(shown - Number(pingPong), 0) / round) + 1) * round - Number(!pingPong);
  const due = () =>
    Math.min(
      origin ? origin.tick + Math.floor(((performance.now() - origin.time) * rate) / 1000) : shown + 1,
      lastTick(),
    );
  const sampling = (SAMPLING_LOAD * 1000) / rate;
  const widthAt = (index: number) => screen.usefulWidth * (SCALES[index] ?? 1);
  const load = (index: number) => (cost * widthAt(index) ** 2 * rate) / 1000 / painters.size;

  /** While frames come from the cache, the workers are free to redo the coarse ones. */
  async function refine(frame: number, passes: string): Promise<void> {
    refining = true;
    const strip = await painters
      .whole(sized(passes, screen.usefulWidth), sampling, current.signal)
      .finally(() => (refining = false));
    if (!keep(frame, passes, strip)) painters.recycle(strip);
  }

  async function obtain(frame: number, signal: AbortSignal): Promise<{ strip: Shown; kept: boolean }> {
    const passes = await passesOf(frame);
    const known = cached(frame, passes);
    missing = !known;
    if (known) {
      if (known.image.width < screen.usefulWidth && !refining) refine(frame, passes).catch(() => undefined);
      return { strip: known, kept: true };
    }
    const strip = await painters.whole(sized(passes, widthAt(scale)), sampling, signal);
    cost += (strip.milliseconds / strip.image.width ** 2 - cost) * 0.15;
    if (load(scale) > MOST_LOAD && scale < SCALES.length - 1) scale++;
    else if (scale > 0 && load(scale - 1) < MOST_LOAD * 0.7) scale--;
    return { strip, kept: keep(frame, passes, strip) };
  }

  async function render(tick: number): Promise<void> {
    const { signal } = current;
    pending++;
    try {
      const found = await obtain(frameOf(tick), signal);
      if (!signal.aborted) finished.set(tick, found);
      else if (!found.kept) painters.recycle(found.strip);
    } catch (error) {
      if (signal.aborted || error instanceof WorkerLost) return;
      void tellTrouble(frameOf(tick), error);
      playing.value = false;
      playhead.value = frameOf(tick);
    } finally {
      pending--;
      askAhead();
    }
  }

  function askAhead(): void {
    if (isCatchingUp) return;
    // An even stride looks better than frames dropped at random.
    const every = missing ? Math.max(1, Math.ceil(load(scale) * 0.95)) : 1;
    const ahead = (performance.now() - editedAt < LIVELY_MS ? 1 : painters.size + 3) * every;
    while (!stopped.signal.aborted && pending <= painters.size && asked < Math.min(due() + ahead, lastTick())) {
      asked = Math.min(
        Math.max(asked + every, due() + (missing ? Math.floor(load(scale) * painters.size) : 0)),
        lastTick(),
      );
      void render(asked);
    }
  }

  function show(tick: number, strips: Shown[]): void {
    const width = strips[0]?.image.width ?? 0;
    stride += (tick - shown - stride) * 0.15;
    screen.show(strips, frameOf(tick));
    playhead.value = frameOf((shown = tick));
    const coarse = width < Math.round(screen.usefulWidth) ? [`${width} pixels wide`] : [];
    shortfall.value = [...(stride > 1.5 ? [`every ${ordinal(Math.round(stride))} frame`] : []), ...coarse].join(", ");
  }

  /** Shows an edit as soon as a scrub would: all the workers share the frame that is due, and nothing goes before it. */
  async function catchUp(): Promise<void> {
    isCatchingUp = true;
    while (isEdited) {
      isEdited = false;
      const tick = Math.max(due(), shown);
      const feed = (ports: MessagePort[]) => project.feed("passes", { frame: frameOf(tick) }, ports);
      // Whatever goes wrong here is met again by the next frame, which says why.
      const [, strips = []] = await painters.fed(sized("", widthAt(scale)), feed).catch(() => []);
      if (stopped.signal.aborted) return;
      if (strips.length > 0) show(tick, strips);
      for (const strip of strips) painters.recycle(strip);
    }
    isCatchingUp = false;
    asked = shown;
    askAhead();
  }

  function present(): void {
    if (stopped.signal.aborted) return;
    // The clock starts with the first picture, which may have had to wait for its maps.
    if (!origin && finished.size > 0) origin = { time: performance.now(), tick: Math.min(...finished.keys()) };
    for (const [tick, { strip, kept }] of [...finished].filter(([own]) => own <= due()).sort(([a], [b]) => b - a)) {
      if (tick > shown) show(tick, [strip]);
      finished.delete(tick);
      if (!kept) painters.recycle(strip);
    }
    if (origin && !pingPong && rate === outline.peek().fps) {
      accompany((first + ((origin.tick + ((performance.now() - origin.time) * rate) / 1000) % round)) / rate);
    }
    if (shown === lastTick()) playing.value = false;
    askAhead();
    requestAnimationFrame(present);
  }

  const unwatch = effect(() => {
    if (outline.revision === 0 || !origin) return;
    editedAt = performance.now();
    current.abort();
    current = new AbortController();
    finished.clear();
    isEdited = true;
    if (!isCatchingUp) untracked(() => void catchUp());
  });
  requestAnimationFrame(present);
  return () => {
    unwatch();
    hush();
    stopped.abort();
    current.abort();
    shortfall.value = "";
  };
}
