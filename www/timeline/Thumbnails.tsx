// A strip of small frames along the timeline. They are rendered one at a time, when edits have come to rest.
import { effect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { outline, pool } from "../state";
import { name } from "../storage/status";
import { passesOf } from "../viewer/screen";
import { MARGIN, pixelsPerFrame, room, scrolled } from "./geometry";

const HEIGHT = 34;
const REST_MS = 350;

async function fill(canvas: HTMLCanvasElement, stop: AbortSignal): Promise<void> {
  const { width, height, frames } = outline.peek();
  const left = scrolled.peek();
  const scale = pixelsPerFrame.peek();
  const density = Math.ceil(devicePixelRatio);
  const each = Math.max(20, Math.min(Math.round((HEIGHT * width) / height), 160));
  const size = { width: (room.peek() + MARGIN) * density, height: HEIGHT * density };
  if (canvas.width !== size.width || canvas.style.left !== `${left}px`) Object.assign(canvas, size);
  Object.assign(canvas.style, { left: `${left}px`, width: `${room.peek() + MARGIN}px` });

  const context = canvas.getContext("2d");
  const end = frames * scale - left;
  for (let x = 0; x < Math.min(end, room.peek() + MARGIN); x += each + 1) {
    const frame = Math.min(Math.floor((left + x + each / 2) / scale), frames - 1);
    const strip = await pool.whole({ passes: await passesOf(frame), width: each * density, height: size.height }, stop);
    stop.throwIfAborted();
    context?.putImageData(strip.image, x * density, 0);
    pool.recycle(strip);
  }
  context?.clearRect(end * density, 0, size.width, size.height);
}

function follow(canvas: HTMLCanvasElement): () => void {
  let film = "";
  return effect(() => {
    const { revision, pending, previewing } = outline;
    if (film !== name.value) canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
    film = name.value;
    if (revision === 0 || pending || previewing || pixelsPerFrame.value + scrolled.value <= 0) return;
    const controller = new AbortController();
    const timer = setTimeout(() => void fill(canvas, controller.signal).catch(() => undefined), REST_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  });
}

export function Thumbnails() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => (canvas.current ? follow(canvas.current) : undefined), []);
  return <canvas ref={canvas} class="thumbnails" aria-hidden width={1} height={1} />;
}
