// The seconds or the frames, the playhead's slider, the in and out points, and the bar of cached frames.
import { drag } from "../parts/drag";
import { outline, playhead, seek } from "../state";
import { cachedStretches } from "../viewer/cache";
import { dragToEdit } from "./dragging";
import { countsFrames, frameAt, landmarks, pixelsAt, pixelsPerFrame, roundTimes, snapped, visible } from "./geometry";
import { narrowPlayback, playLine } from "./playback-range";
import "./ruler.css";

const LEAST_TICK_PIXELS = 52;

/** The frames to label: whole seconds where there is room for them. */
function ticks(): number[] {
  const { frames, fps } = outline;
  const second = countsFrames.value ? Math.max(1, Math.round(fps)) : fps;
  const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map((count) => count * second);
  const parts = countsFrames.value ? [1, 2, 4, 6, 12] : [0.1, 0.25, 0.5].map((share) => share * second);
  const steps = [...parts.filter((step) => step >= 1 && step < second), ...seconds];
  const step =
    steps.find((step) => pixelsAt(step) >= LEAST_TICK_PIXELS) ?? Math.ceil(LEAST_TICK_PIXELS / pixelsPerFrame.value);
  const from = Math.max(0, Math.floor(visible.value[0] / step));
  const to = Math.min(visible.value[1], frames - 1) / step;
  return Array.from({ length: Math.max(0, Math.floor(to) - from + 1) }, (_, index) => (from + index) * step);
}

function clock(seconds: number): string {
  const rest = Number((seconds % 60).toFixed(2));
  return seconds < 60 ? `${rest} s` : `${Math.floor(seconds / 60)}:${rest < 10 ? "0" : ""}${rest}`;
}

/** A press near a whole or a half second goes to it. A drag from there goes through every frame. */
function pressRuler(event: PointerEvent): void {
  seek(playhead.value);
  drag(event, {
    move: () => undefined,
    click() {
      const frame = frameAt(event.clientX);
      const near = snapped(frame, roundTimes());
      if (near !== Math.round(frame)) setTimeout(() => seek(near));
    },
  });
}

function Slider() {
  const last = outline.frames - 1;
  return (
    <>
      <input
        type="range"
        aria-label="Frame"
        style={{ width: `${Math.max(pixelsAt(last), 1) + 1}px` }}
        min={0}
        max={last}
        value={playhead.value}
        aria-valuetext={`frame ${playhead.value}, ${clock(playhead.value / outline.fps)}`}
        onPointerDown={pressRuler}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <div class="head" style={{ translate: `${pixelsAt(playhead.value)}px` }} />
    </>
  );
}

function End({ end }: { end: 0 | 1 }) {
  const film = outline;
  const frame = film.playback[end];
  const label = end ? "Out point" : "In point";
  return (
    <button
      class={end ? "end out" : "end in"}
      style={{ left: `${pixelsAt(frame + end)}px` }}
      aria-label={label}
      title={`${label}: frame ${frame}`}
      onPointerDown={(press) => {
        const marks = landmarks();
        dragToEdit(press, { entry: (frames) => [playLine(end, snapped(frame + frames, marks), film)] });
      }}
      onKeyDown={(event) => {
        const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!by) return;
        event.preventDefault();
        void narrowPlayback(end, frame + by * (event.shiftKey ? 10 : 1));
      }}
    />
  );
}

function Cached() {
  const stretches = cachedStretches.value;
  const count = stretches.reduce((sum, [from, to]) => sum + to - from + 1, 0);
  return (
    <div class="cached" role="meter" aria-label="Cached frames" aria-valuenow={count} aria-valuemax={outline.frames}>
      {stretches.map(([from, to]) => (
        <i key={from} style={{ left: `${pixelsAt(from)}px`, width: `${pixelsAt(to + 1 - from)}px` }} />
      ))}
    </div>
  );
}

export function Ruler() {
  const { playback, frames } = outline;
  return (
    <div class="lane">
      {ticks().map((frame) => (
        <span key={frame} class="tick" style={{ left: `${pixelsAt(frame)}px` }}>
          {countsFrames.value ? frame : clock(frame / outline.fps)}
        </span>
      ))}
      <Cached />
      <div class="unplayed" style={{ left: 0, width: `${pixelsAt(playback[0])}px` }} />
      <div
        class="unplayed"
        style={{ left: `${pixelsAt(playback[1] + 1)}px`, width: `${pixelsAt(frames - 1 - playback[1])}px` }}
      />
      <Slider />
      <End end={0} />
      <End end={1} />
    </div>
  );
}
