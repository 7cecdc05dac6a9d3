import type { ShotOutline } from "../../pkg/flyby";
import { outline, playhead, seek, shot } from "../state";
import { Transport } from "./Transport";
import "./timeline.css";

/** More keys than this in one track could not be told apart, so only some are drawn. */
const MOST_KEYS = 400;

/** How far along the timeline a film frame lies. */
function place(frame: number): string {
  const last = Math.max(outline.value.frames - 1, 1);
  return `${(Math.min(frame, last) / last) * 100}%`;
}

/** About a dozen frames to label: whole seconds where there is room for them. */
function ticks(frames: number, fps: number): number[] {
  const second = Math.max(1, Math.round(fps));
  const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map((count) => count * second);
  const steps = [...[1, 2, 4, 6, 12].filter((step) => step < second), ...seconds];
  const step = steps.find((step) => frames / step <= 13) ?? Math.ceil(frames / 12);
  return Array.from({ length: Math.ceil(frames / step) }, (_, index) => index * step);
}

function Playhead() {
  return (
    <>
      <input
        type="range"
        aria-label="Frame"
        min={0}
        max={outline.value.frames - 1}
        value={playhead.value}
        onPointerDown={() => seek(playhead.value)}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <div class="playhead" style={{ left: place(playhead.value) }} />
    </>
  );
}

function Shot({ it }: { it: ShotOutline }) {
  return (
    <button
      class="shot"
      aria-current={it === shot.value}
      style={{ left: place(it.start), right: `calc(100% - ${place(it.start + it.frames)})` }}
      title={`${it.name}: ${it.frames} frames from ${it.start}`}
      onClick={() => seek(it.start)}
    >
      {it.name}
    </button>
  );
}

function Keys({ name, within }: { name: string; within: ShotOutline }) {
  const keys =
    within.tracks.find((track) => track.name === name)?.keys.filter((key) => key.frame < within.frames) ?? [];
  const [first, last] = [keys[0], keys.at(-1)];
  if (!first || !last) return null;
  const every = Math.ceil(keys.length / MOST_KEYS);
  return (
    <>
      <div
        class="span"
        style={{ left: place(within.start + first.frame), right: `calc(100% - ${place(within.start + last.frame)})` }}
      />
      {keys
        .filter((_, index) => index % every === 0)
        .map(({ frame, value, law }) => (
          <button
            key={frame}
            class={`key ${law}`}
            style={{ left: place(within.start + frame) }}
            aria-label={`key ${name} ${frame}`}
            title={`key ${name} ${frame} ${value} ${law}`}
            onClick={() => seek(within.start + frame)}
          />
        ))}
    </>
  );
}

export function Timeline() {
  const { shots, frames, fps } = outline.value;
  const names = [...new Set(shots.flatMap(({ tracks }) => tracks.map(({ name }) => name)))];
  return (
    <section class="timeline" aria-label="Timeline">
      <Transport />
      <div class="tracks">
        <div class="row ruler">
          <span class="name" />
          <div class="lane">
            {ticks(frames, fps).map((frame) => (
              <span key={frame} class="tick" style={{ left: place(frame) }}>
                {frame}
              </span>
            ))}
            <Playhead />
          </div>
        </div>
        <div class="rows">
          <div class="row shots">
            <span class="name">Shots</span>
            <div class="lane">
              {shots.map((it) => (
                <Shot key={it.name} it={it} />
              ))}
            </div>
          </div>
          {names.map((name) => (
            <div key={name} class="row">
              <span class="name symbol" title={name}>
                {name}
              </span>
              <div class="lane">
                {shots.map((it) => (
                  <Keys key={it.name} name={name} within={it} />
                ))}
              </div>
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}
