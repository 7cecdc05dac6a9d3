// A picture beside the film, which follows every edit.
import { effect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Stopped, describe } from "../engine/helper";
import { latestOnly } from "../engine/latest";
import { outline, playhead, pool, project } from "../state";
import { passesOf, trouble } from "../viewer/screen";

const MOST_WIDTH = 1024;

interface Props {
  label: string;
  /** Commands that draw it. Without them it is the film's frame. */
  lines?: string;
  aspect: number;
  children?: ComponentChildren;
}

async function paint([canvas, lines, aspect, frame]: [HTMLCanvasElement, string | undefined, number, number]) {
  const width = Math.max(8, Math.min(Math.round(canvas.clientWidth * devicePixelRatio), MOST_WIDTH));
  const height = Math.max(1, Math.round(width / aspect));
  canvas.ariaBusy = "true";
  try {
    const passes = await (lines === undefined
      ? passesOf(frame)
      : project.ask("sketch", { lines, width, height, playhead: frame }));
    const strips = await pool.shared({ passes, width, height });
    Object.assign(canvas, { width, height });
    for (const strip of strips) {
      canvas.getContext("2d")?.putImageData(strip.image, 0, strip.top);
      pool.recycle(strip);
    }
  } catch (error) {
    if (!(error instanceof Stopped) && canvas.isConnected) trouble.value = describe(error);
  }
  canvas.ariaBusy = "false";
}

export function Sketch({ label, lines, aspect, children }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const latest = useMemo(() => latestOnly(paint), []);
  useEffect(
    () =>
      effect(() => {
        if (canvas.current && outline.revision > 0) void latest([canvas.current, lines, aspect, playhead.value]);
      }),
    [lines, aspect],
  );
  return (
    <figure>
      <canvas ref={canvas} role="img" aria-label={label} style={{ "--aspect": aspect }} />
      {children}
    </figure>
  );
}
