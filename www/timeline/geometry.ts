// Between frames and pixels along the timeline.
import { computed, signal } from "@preact/signals";
import { recall, remember } from "../parts/remembered";
import { outline, perFilm, playhead } from "../state";

/** The column of names, and the room after the last frame. */
export const NAMES_WIDTH = innerWidth < 600 ? 104 : 184;
export const MARGIN = 28;
const MOST_PIXELS_PER_FRAME = 60;
/** Browsers lose their place in anything much wider. */
const MOST_WIDTH = 4_000_000;
const SNAP_PIXELS = 6;

/** What scrolls, once it is on the page. */
export const scroller = signal<HTMLElement>();
/** The room for frames, and how far they have been scrolled, in pixels. */
export const room = signal(600);
export const scrolled = signal(0);
export const zoom = perFilm(1);
export const snapping = signal(true);
/** The ruler and the inspector count frames, and not seconds. */
export const countsFrames = signal(recall("ruler") === "frames");
countsFrames.subscribe((does) => remember("ruler", does ? "frames" : undefined));

/** A number of frames in the ruler's units. */
export const spellTime = (frames: number): string =>
  countsFrames.value ? String(Number(frames.toFixed(2))) : `${Number((frames / outline.fps).toFixed(2))} s`;

/** A drag that changes the film's length keeps the scale that it began with. */
export const heldFrames = signal<number>();

export const pixelsPerFrame = computed(() => (room.value * zoom.value) / (heldFrames.value ?? outline.frames));
export const pixelsAt = (frame: number): number => frame * pixelsPerFrame.value;

/** The first and last frame in view. */
export const visible = computed((): [number, number] => [
  Math.floor((scrolled.value - 10) / pixelsPerFrame.value),
  Math.ceil((scrolled.value + room.value + MARGIN) / pixelsPerFrame.value),
]);

export function frameAt(clientX: number): number {
  const left = (scroller.value?.getBoundingClientRect().left ?? 0) + NAMES_WIDTH;
  return (clientX - left + scrolled.value) / pixelsPerFrame.value;
}

/** Zooms about a frame, which stays where it is. */
export function zoomBy(factor: number, about = playhead.value): void {
  const offset = pixelsAt(about) - scrolled.value;
  const most = Math.min(MOST_PIXELS_PER_FRAME * outline.frames, MOST_WIDTH) / room.value;
  zoom.value = Math.max(1, Math.min(zoom.value * factor, most));
  // Once the tracks have been laid out at their new width.
  requestAnimationFrame(() => scroller.value?.scrollTo({ left: pixelsAt(about) - offset }));
}

/** Frames that a dragged thing is drawn to: the playhead, the cuts, the cues, and the keys that `moving` does not hold for. */
export function landmarks(moving: (shot: string, name: string, frame: number) => boolean = () => false): number[] {
  const ofShots = outline.shots.flatMap(({ name: shot, start, frames, tracks, cues }) => {
    const keys = tracks.flatMap(({ name, keys }) => keys.filter(({ frame }) => !moving(shot, name, frame)));
    return [start, start + frames - 1, ...[...keys, ...cues].map(({ frame }) => start + frame)];
  });
  return [playhead.value, ...ofShots];
}

/** The whole frame nearest to `frame`, or a landmark that is close on the screen. */
export function snapped(frame: number, marks: number[]): number {
  const nearest = marks.reduce(
    (best, mark) => (Math.abs(mark - frame) < Math.abs(best - frame) ? mark : best),
    Infinity,
  );
  return snapping.value && Math.abs(pixelsAt(nearest - frame)) <= SNAP_PIXELS ? nearest : Math.round(frame);
}

/** The ends of the shots, and the half seconds of each that are in view, or its whole ones where those would crowd. */
export function roundTimes(): number[] {
  const { shots, fps } = outline.peek();
  const step = pixelsAt(fps / 2) > 5 * SNAP_PIXELS ? fps / 2 : fps;
  const [first, last] = visible.peek();
  const within = ({ start, frames }: (typeof shots)[number]) => {
    const from = Math.ceil(Math.max(first - start, 0) / step);
    const count =
      pixelsAt(step) > 3 * SNAP_PIXELS && !countsFrames.peek() ? Math.min(frames, last - start) / step - from : 0;
    return [
      start + frames,
      ...Array.from({ length: Math.max(0, Math.ceil(count)) }, (_, index) => start + Math.round((from + index) * step)),
    ];
  };
  return shots.flatMap(within);
}
