// Plays the film against the clock. When frames come too slowly they get coarser, and then some are left out.
import { WorkerLost, describe } from "../engine/helper";
import type { Strip } from "../engine/pool";
import { looping, outline, playhead, playing, pool } from "../state";
import { type Screen, passesOf, sized, trouble } from "./screen";

/** Shares of the useful width, finest first. */
const SCALES = [1, 0.75, 0.5, 0.35];
/** The share of the workers' time that rendering may take; the page needs the rest. */
const MOST_LOAD = 0.7;

/** Plays from the playhead, and returns the way to stop. */
export function play(screen: Screen): () => void {
  const {
    fps,
    playback: [first, last],
  } = outline.peek();
  const frames = last - first + 1;
  const frameOf = (tick: number) => first + (tick % frames);
  const start = playhead.peek() > last ? 0 : Math.max(playhead.peek() - first, 0);
  const stopped = new AbortController();
  const ahead = pool.size + 3;

  // A tick is a frame counted on through every loop.
  const finished = new Map<number, Strip>();
  let [shown, asked, pending] = [start - 1, start - 1, 0];
  let origin: { time: number; tick: number } | undefined;
  /** Milliseconds for a pixel of width squared, which does not depend on the scale. */
  let cost = 0;
  let scale = 0;

  const lastTick = () => (looping.peek() ? Infinity : (Math.floor(Math.max(shown, 0) / frames) + 1) * frames - 1);
  const due = () =>
    Math.min(
      origin ? origin.tick + Math.floor(((performance.now() - origin.time) * fps) / 1000) : shown + 1,
      lastTick(),
    );
  const widthAt = (index: number) => screen.usefulWidth * (SCALES[index] ?? 1);
  const load = (index: number) => (cost * widthAt(index) ** 2 * fps) / 1000 / pool.size;

  async function render(tick: number): Promise<void> {
    pending++;
    try {
      const strip = await pool.whole(sized(await passesOf(frameOf(tick)), widthAt(scale)), stopped.signal);
      finished.set(tick, strip);
      cost += (strip.milliseconds / strip.image.width ** 2 - cost) * 0.15;
      if (load(scale) > MOST_LOAD && scale < SCALES.length - 1) scale++;
      else if (scale > 0 && load(scale - 1) < MOST_LOAD * 0.7) scale--;
    } catch (error) {
      if (stopped.signal.aborted || error instanceof WorkerLost) return;
      trouble.value = describe(error);
      playing.value = false;
      playhead.value = frameOf(tick);
    } finally {
      pending--;
      askAhead();
    }
  }

  function askAhead(): void {
    while (!stopped.signal.aborted && pending <= pool.size && asked < Math.min(due() + ahead, lastTick())) {
      asked = Math.max(asked + 1, Math.min(due() + Math.floor(load(scale) * pool.size), lastTick()));
      void render(asked);
    }
  }

  function present(): void {
    if (stopped.signal.aborted) return;
    // The clock starts with the first picture, which may have had to wait for its maps.
    if (!origin && finished.size > 0) origin = { time: performance.now(), tick: Math.min(...finished.keys()) };
    const ripe = [...finished].filter(([tick]) => tick <= due()).sort(([a], [b]) => b - a);
    for (const [tick, strip] of ripe) {
      if (tick > shown) {
        screen.show([strip], frameOf(tick));
        playhead.value = frameOf((shown = tick));
      }
      finished.delete(tick);
      pool.recycle(strip);
    }
    if (shown === lastTick()) playing.value = false;
    askAhead();
    requestAnimationFrame(present);
  }

  present();
  return () => stopped.abort();
}
