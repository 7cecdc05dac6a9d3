// The canvas, and the sizes at which frames are rendered for it.
import { signal } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";
import { describe } from "../engine/helper";
import { type Shown, putStrips } from "../engine/painters";
import type { Picture } from "../engine/render.worker";
import { opened, outline, perFilm, project } from "../state";

/** Why the frame at the playhead cannot be shown. */
export const trouble = perFilm<string | undefined>(undefined);
/** The mistake in the script behind that, if there is one. */
export const frameTrouble = perFilm<Problem | undefined>(undefined);
/** The size of the picture on the canvas; 0 until there is one. */
export const shownWidth = perFilm(0);
/** The graphics card has painted it. */
export const isFromCard = perFilm(false);

/** The height of the canvas on the page, in the page's pixels. */
export const canvasHeight = signal(360);

/** Says why a frame has failed, and where. */
export async function tellTrouble(frame: number, error: unknown): Promise<void> {
  const problem = await project.ask("trouble", { frame }).catch(() => undefined);
  frameTrouble.value = problem;
  trouble.value = `Frame ${frame}: ${problem?.full.split("\n")[0] ?? describe(error)}`;
}

export class Screen {
  /** The canvas's width on the page, in the display's pixels. */
  readonly room = signal(640);

  constructor(readonly canvas: HTMLCanvasElement) {
    const measure = () => {
      this.room.value = Math.round(canvas.clientWidth * devicePixelRatio) || 640;
      canvasHeight.value = canvas.clientHeight || 360;
    };
    new ResizeObserver(measure).observe(canvas);
    measure();
    opened.subscribe(() => canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height));
  }

  /** The widest picture worth rendering. A browser would shrink a wider one with jagged edges. */
  get usefulWidth(): number {
    return Math.min(outline.peek().width, this.room.peek());
  }

  show(strips: Shown[], frame: number): void {
    putStrips(this.canvas, strips);
    this.canvas.dataset.frame = String(frame);
    shownWidth.value = this.canvas.width;
    isFromCard.value = strips[0]?.isFromCard === true;
    trouble.value = undefined;
    frameTrouble.value = undefined;
  }
}

export function sized(passes: string, wanted: number): Picture {
  const film = outline.peek();
  const width = Math.max(1, Math.min(film.width, Math.round(wanted)));
  return { passes, width, height: Math.max(1, Math.round((film.height * width) / film.width)) };
}

export function passesOf(frame: number): Promise<string> {
  return project.ask("passes", { frame });
}
