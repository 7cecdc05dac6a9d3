// The sound, under the shots.
import { effect } from "@preact/signals";
import { Volume2, VolumeX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { IconButton } from "../parts/IconButton";
import { levelAt } from "../sound/mixing";
import { PEAK_SECONDS, peaksFound } from "../sound/recording";
import { muted, sounds } from "../sound/speaker";
import { outline } from "../state";
import { MARGIN, pixelsPerFrame, room, scrolled } from "./geometry";

const HEIGHT = 32;

function draw(canvas: HTMLCanvasElement): void {
  const width = room.value + MARGIN;
  const left = scrolled.value;
  const perSecond = pixelsPerFrame.value * outline.fps;
  Object.assign(canvas, { width, height: HEIGHT }).style.left = `${left}px`;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.fillStyle = getComputedStyle(canvas).getPropertyValue("--good");
  canvas.dataset.stretches = String(peaksFound.value);
  for (const sound of sounds.value) {
    const { recording, start, end, skip } = sound;
    const peakAt = (time: number) => Math.floor((time - start + skip) / PEAK_SECONDS);
    const last = Math.min(end, start + recording.seconds - skip) * perSecond - left;
    for (let x = Math.max(0, Math.ceil(start * perSecond - left)); x < Math.min(width, last); x++) {
      const time = (left + x) / perSecond;
      const peak = recording.peaks
        .subarray(peakAt(time), peakAt(time + 1 / perSecond) + 1)
        .reduce((a, b) => Math.max(a, b), 0);
      const tall = Math.max(1, Math.min(peak * levelAt(sound, time), 1) * HEIGHT);
      context.fillRect(x, (HEIGHT - tall) / 2, 1, tall);
    }
  }
}

export function Waveform() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => effect(() => (canvas.current ? draw(canvas.current) : undefined)), []);
  return (
    <div class="row" style={{ height: `${HEIGHT + 1}px` }}>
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
      </div>
    </div>
  );
}
