// The in and out points, which are the script's `play` line.
import { perform } from "../console/entries";
import { outline } from "../state";

/** The line that moves the in point (0) or the out point (1). */
export function playLine(end: 0 | 1, frame: number, { playback, frames } = outline.peek()): string {
  const at = Math.max(0, Math.min(frame, frames - 1));
  const [from, to] =
    end === 0 ? [at, playback[1] < at ? frames - 1 : playback[1]] : [playback[0] > at ? 0 : playback[0], at];
  return `play${from > 0 ? ` from ${from}` : ""}${to < frames - 1 ? ` to ${to}` : ""}`;
}

export const narrowPlayback = (end: 0 | 1, frame: number): Promise<boolean> => perform(playLine(end, frame));
