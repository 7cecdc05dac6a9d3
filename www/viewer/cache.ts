// Rendered frames, by their passes: a frame that an edit leaves alone stays cached, and equal frames share a picture.
import { effect, signal } from "@preact/signals";
import type { Shown } from "../engine/painters";
import { gpuState, outline } from "../state";
import { passesOf } from "./screen";

const BUDGET_BYTES = 384 << 20;
/** After an edit, the cached frames are looked up again once this long has passed without another. */
const RECHECK_MS = 400;
const MOST_RECHECKS = 3000;
const TELL_MS = 150;

const pictures = new Map<string, Shown>();
/** The passes of the cached frames of the film as it stands. */
let known = new Map<number, string>();
let bytes = 0;
let telling = false;

/** The first and last frame of each cached stretch. */
export const cachedStretches = signal<[number, number][]>([]);

const size = (passes: string, strip?: Shown) =>
  strip ? 4 * strip.image.width * strip.image.height + 2 * passes.length : 0;

function tell(): void {
  if (telling) return;
  telling = true;
  setTimeout(() => {
    const stretches: [number, number][] = [];
    for (const [frame] of [...known].filter(([, passes]) => pictures.has(passes)).sort(([a], [b]) => a - b)) {
      const last = stretches.at(-1);
      if (last?.[1] === frame - 1) last[1] = frame;
      else stretches.push([frame, frame]);
    }
    cachedStretches.value = stretches;
    telling = false;
  }, TELL_MS);
}

function forget(passes: string): void {
  bytes -= size(passes, pictures.get(passes));
  pictures.delete(passes);
}

/** Whether a frame of the film as it stands is known to be cached. */
export const isCached = (frame: number): boolean => pictures.has(known.get(frame) ?? "");

export function cached(frame: number, passes: string): Shown | undefined {
  const strip = pictures.get(passes);
  if (!strip) return undefined;
  const { image } = strip;
  const { width, height } = outline.peek();
  // Passes do not say what shape the frame is.
  if (image.width > width || Math.abs(image.height - (image.width * height) / width) > 1) return undefined;
  if (known.get(frame) !== passes) tell();
  known.set(frame, passes);
  return { ...strip, milliseconds: 0 };
}

/**
 * Returns whether the picture was kept. A full cache drops only what the film no longer shows or plays, since dropping
 * the oldest frame of a loop would leave none cached when its turn came.
 */
export function keep(frame: number, passes: string, strip: Shown): boolean {
  const { pending, previewing, playback } = outline.peek();
  if (pending || previewing) return false;
  const isFull = () => bytes + size(passes, strip) - size(passes, pictures.get(passes)) > BUDGET_BYTES;
  if (isFull()) {
    const wanted = new Set(
      [...known].filter(([own]) => own >= playback[0] && own <= playback[1]).map(([, own]) => own),
    );
    for (const other of pictures.keys()) if (isFull() && !wanted.has(other)) forget(other);
    if (isFull()) return false;
  }
  forget(passes);
  pictures.set(passes, strip);
  bytes += size(passes, strip);
  known.set(frame, passes);
  tell();
  return true;
}

// The pictures of a card are lost with its device, and are not wanted once the user has chosen the processor.
effect(() => {
  if (gpuState.value?.kind === "ready") return;
  for (const [passes, strip] of pictures) if (strip.isFromCard) forget(passes);
  tell();
});

let doubtful = new Set<number>();

effect(() => {
  const { revision, frames, pending, previewing } = outline;
  doubtful = new Set([...doubtful, ...known.keys()].filter((frame) => frame < frames).slice(-MOST_RECHECKS));
  const mine = (known = new Map<number, string>());
  tell();
  if (revision === 0 || pending || previewing) return;
  async function recheck(): Promise<void> {
    for (const frame of doubtful) {
      const passes = await passesOf(frame);
      if (known !== mine) return;
      doubtful.delete(frame);
      cached(frame, passes);
    }
  }
  const timer = setTimeout(() => void recheck().catch(() => undefined), RECHECK_MS);
  return () => clearTimeout(timer);
});
