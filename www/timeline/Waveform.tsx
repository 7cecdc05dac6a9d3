// The sounds, under the shots: a bar for each, over its wave.
import { computed, effect } from "@preact/signals";
import { Volume2, VolumeX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { ThingRow } from "../../pkg/flyby";
import { IconButton } from "../parts/IconButton";
import { levelAt } from "../sound/mixing";
import { PEAK_SECONDS, peaksFound } from "../sound/recording";
import { muted, sounds } from "../sound/speaker";
import { outline } from "../state";
import { cast } from "../things/selection";
import { Bar } from "./Bar";
import { MARGIN, pixelsPerFrame, room, scrolled } from "./geometry";
import { inLastingOrder } from "./selection";

const HEIGHT = 32;
const MOST_LANES = 6;

/** Each sound goes in the first lane where it covers no other. */
const lanes = computed(() => {
  const ends: number[] = [];
  const placed = cast.value.sounds
    .toSorted((a, b) => a.life[0] - b.life[0])
    .map((row) => {
      const free = ends.findIndex((end) => end <= row.life[0]);
      const lane = Math.min(free < 0 ? ends.length : free, MOST_LANES - 1);
      ends[lane] = row.life[1];
      return { row, lane };
    });
  return { placed, count: Math.max(ends.length, 1) };
});

function draw(canvas: HTMLCanvasElement): void {
  const width = room.value + MARGIN;
  const left = scrolled.value;
  const perSecond = pixelsPerFrame.value * outline.fps;
  Object.assign(canvas, { width, height: HEIGHT * lanes.value.count }).style.left = `${left}px`;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.fillStyle = getComputedStyle(canvas).getPropertyValue("--good");
  canvas.dataset.stretches = String(peaksFound.value);
  for (const sound of sounds.value) {
    const { recording, start, end, skip } = sound;
    const isOwn = ({ label, life }: ThingRow) => label === sound.path && life[0] - 1 < start * outline.fps;
    const top = HEIGHT * (lanes.value.placed.findLast(({ row }) => isOwn(row))?.lane ?? 0);
    const peakAt = (time: number) => Math.floor((time - start + skip) / PEAK_SECONDS);
    const last = Math.min(end, start + recording.seconds - skip) * perSecond - left;
    for (let x = Math.max(0, Math.ceil(start * perSecond - left)); x < Math.min(width, last); x++) {
      const time = (left + x) / perSecond;
      const peak = recording.peaks
        .subarray(peakAt(time), peakAt(time + 1 / perSecond) + 1)
        .reduce((a, b) => Math.max(a, b), 0);
      const tall = Math.max(1, Math.min(peak * levelAt(sound, time), 1) * (HEIGHT - 6));
      context.fillRect(x, top + (HEIGHT - tall) / 2, 1, tall);
    }
  }
}

export function Waveform() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => effect(() => (canvas.current ? draw(canvas.current) : undefined)), []);
  return (
    <div class="row" style={{ height: `${HEIGHT * lanes.value.count + 1}px` }}>
      <div class="name">
        <span>Sound</span>
        <IconButton
          icon={muted.value ? VolumeX : Volume2}
          label="Mute"
          pressed={muted.value}
          onClick={() => (muted.value = !muted.value)}
        />
      </div>
      <div class="lane">
        <canvas ref={canvas} role="img" aria-label="Waveform" />
        {inLastingOrder(lanes.value.placed, ({ row }) => Number(row.address.slice(1)) || 0).map(({ row, lane }) => (
          <Bar key={row.address} row={row} top={HEIGHT * lane + 2} />
        ))}
      </div>
    </div>
  );
}
