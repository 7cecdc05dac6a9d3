// The sound, under the shots.
import { effect } from "@preact/signals";
import { Volume2, VolumeX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { IconButton } from "../parts/IconButton";
import { muted, sounds } from "../sound/speaker";
import { outline } from "../state";
import { MARGIN, pixelsPerFrame, room, scrolled } from "./geometry";

const HEIGHT = 32;
/** Samples are summed up in blocks, so that a long track is not read again at each scroll. */
const BLOCK = 128;

const known = new WeakMap<AudioBuffer, Float32Array>();

function peaks(buffer: AudioBuffer): Float32Array {
  const blocks = known.get(buffer) ?? new Float32Array(Math.ceil(buffer.length / BLOCK));
  for (let channel = 0; !known.has(buffer) && channel < buffer.numberOfChannels; channel++) {
    const samples = buffer.getChannelData(channel);
    for (let at = 0; at < samples.length; at++) {
      const block = Math.floor(at / BLOCK);
      blocks[block] = Math.max(blocks[block] ?? 0, Math.abs(samples[at] ?? 0));
    }
  }
  known.set(buffer, blocks);
  return blocks;
}

function draw(canvas: HTMLCanvasElement): void {
  const [width, left, perSecond] = [room.value + MARGIN, scrolled.value, pixelsPerFrame.value * outline.value.fps];
  Object.assign(canvas, { width, height: HEIGHT }).style.left = `${left}px`;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.fillStyle = getComputedStyle(canvas).getPropertyValue("--good");
  for (const { buffer, start, end, skip, fade, volume } of sounds.value) {
    const [blocks, blockAt] = [
      peaks(buffer),
      (time: number) => Math.floor(((time - start + skip) * buffer.sampleRate) / BLOCK),
    ];
    const last = Math.min(end, start + buffer.duration - skip) * perSecond - left;
    for (let x = Math.max(0, Math.ceil(start * perSecond - left)); x < Math.min(width, last); x++) {
      const time = (left + x) / perSecond;
      const peak = blocks
        .subarray(blockAt(time), blockAt(time + 1 / perSecond) + 1)
        .reduce((a, b) => Math.max(a, b), 0);
      const tall = Math.max(1, Math.min(peak * volume * Math.min((end - time) / fade, 1), 1) * HEIGHT);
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
