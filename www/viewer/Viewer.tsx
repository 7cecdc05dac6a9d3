import { computed, effect, untracked } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { outline, playhead, playing, project, ready } from "../state";
import { Watches } from "./Watches";
import { play } from "./playback";
import { Screen, shownWidth, trouble } from "./screen";
import { Still } from "./still";
import "./viewer.css";

/** A film of one frame has nothing to play, and is better shown in full. */
const moving = computed(() => playing.value && outline.value.frames > 1);

function drive(canvas: HTMLCanvasElement): () => void {
  const screen = new Screen(canvas);
  const still = new Still(screen);
  return effect(() => {
    // Reading the outline starts over after every edit.
    if (outline.value.shots.length === 0) return;
    if (!moving.value) return still.request(playhead.value);
    still.yieldToPlayback();
    return untracked(() => play(screen));
  });
}

export function Viewer() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => (canvas.current ? drive(canvas.current) : undefined), []);
  const { width, height, error } = outline.value;
  const message = trouble.value ?? (error && `${error.full.split("\n")[0] ?? ""}\nThis is the last good film.`);
  return (
    <section class="viewer" aria-label="Viewer">
      <canvas
        ref={canvas}
        role="img"
        aria-label="Frame buffer"
        class={shownWidth.value > 0 ? "painted" : undefined}
        style={{ "--aspect": width / height }}
      />
      {!message && (!ready.value || shownWidth.value === 0) && <p class="waiting">Starting…</p>}
      <Watches />
      {project.busy.value && shownWidth.value > 0 && <p class="running">Running… Escape stops it</p>}
      {message && (
        <p class="trouble" role="alert">
          {message}
        </p>
      )}
    </section>
  );
}
