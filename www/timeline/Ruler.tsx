// The frame numbers, the playhead's slider, the in and out points, and the bar of cached frames.
import { outline, playhead, seek } from "../state";
import { cachedStretches } from "../viewer/cache";
import { dragToEdit } from "./dragging";
import { landmarks, pixelsAt, pixelsPerFrame, snapped, visible } from "./geometry";
import { narrowPlayback, playLine } from "./playback-range";
import "./ruler.css";

const LEAST_TICK_PIXELS = 52;

/** The frames to label: whole seconds where there is room for them. */
function ticks(): number[] {
  const { frames, fps } = outline;
  const second = Math.max(1, Math.round(fps));
  const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map((count) => count * second);
  const steps = [...[1, 2, 4, 6, 12].filter((step) => step < second), ...seconds];
  const step =
    steps.find((step) => pixelsAt(step) >= LEAST_TICK_PIXELS) ?? Math.ceil(LEAST_TICK_PIXELS / pixelsPerFrame.value);
  const from = Math.max(0, Math.floor(visible.value[0] / step));
  const to = Math.min(visible.value[1], frames - 1) / step;
  return Array.from({ length: Math.max(0, Math.floor(to) - from + 1) }, (_, index) => (from + index) * step);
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
        onPointerDown={() => seek(playhead.value)}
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
          {frame}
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
