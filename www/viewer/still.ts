// Shows the frame under a resting or dragged playhead: a coarse picture at once, then a sharp one,
// which converges if the frame has many samples.
import { signal } from "@preact/signals";
import type { Picture } from "../engine/render.worker";
import { Stopped } from "../engine/helper";
import type { Strip } from "../engine/pool";
import { opened, pool } from "../state";
import { cached } from "./cache";
import { type Screen, passesOf, sized, tellTrouble } from "./screen";

const COARSE_WIDTH = 640;
/** While the playhead is being dragged, refining would only hold up the next coarse picture. */
const SETTLE_MS = 60;

/** A mean of fewer samples than this looks worse than the draft. */
const FIRST_SHOWN = 4;

/** How many of its samples the picture has, while it is gathering them. */
export const convergence = signal<[number, number]>();

export class Still {
  #wanted?: { frame: number; signal: AbortSignal };
  #busy = false;
  /** Counts playbacks and films, so that a picture asked for before one never lands on top of it. */
  #epoch = 0;

  constructor(private readonly screen: Screen) {
    opened.subscribe(() => this.#epoch++);
  }

  /** Returns the way to withdraw the request. */
  request(frame: number): () => void {
    const controller = new AbortController();
    this.#wanted = { frame, signal: controller.signal };
    this.screen.canvas.ariaBusy = "true";
    if (!this.#busy) void this.#work();
    return () => controller.abort();
  }

  yieldToPlayback(): void {
    this.#wanted = undefined;
    this.#epoch++;
    this.screen.canvas.ariaBusy = "false";
  }

  /** A coarse picture is finished even if the playhead has moved on, or a fast drag would show nothing. */
  async #work(): Promise<void> {
    this.#busy = true;
    while (this.#wanted) {
      const { frame, signal } = this.#wanted;
      const epoch = this.#epoch;
      this.#wanted = undefined;
      try {
        const passes = await passesOf(frame);
        const image = cached(frame, passes);
        if (image && image.width >= Math.min(COARSE_WIDTH, this.screen.usefulWidth)) {
          if (epoch === this.#epoch) this.screen.show([{ top: 0, image, milliseconds: 0 }], frame);
        } else {
          const coarse = await pool.shared(sized(passes, Math.min(COARSE_WIDTH, this.screen.usefulWidth)));
          if (epoch === this.#epoch) this.#show(coarse, frame);
        }
        setTimeout(() => void this.#refine(passes, frame, signal), SETTLE_MS);
      } catch (error) {
        this.#fail(error, frame, signal);
      }
    }
    this.#busy = false;
  }

  async #refine(passes: string, frame: number, signal: AbortSignal): Promise<void> {
    try {
      const picture = sized(passes, this.screen.usefulWidth);
      const strips = await pool.shared(picture, signal);
      signal.throwIfAborted();
      const samples = strips[0]?.samples ?? 1;
      this.#show(strips, frame);
      if (samples > 1) await this.#converge(picture, samples, frame, signal);
      this.screen.canvas.ariaBusy = "false";
    } catch (error) {
      this.#fail(error, frame, signal);
    }
  }

  async #converge(picture: Picture, samples: number, frame: number, signal: AbortSignal): Promise<void> {
    const done = () => (convergence.value = undefined);
    signal.addEventListener("abort", done);
    let count = 0;
    convergence.value = [count, samples];
    for await (const strips of pool.converging(picture, samples, signal)) {
      signal.throwIfAborted();
      convergence.value = [++count, samples];
      if (count >= Math.min(FIRST_SHOWN, samples)) this.#show(strips, frame);
    }
    done();
  }

  #show(strips: Strip[], frame: number): void {
    this.screen.show(strips, frame);
    for (const strip of strips) pool.recycle(strip);
  }

  #fail(error: unknown, frame: number, signal: AbortSignal): void {
    if (signal.aborted || error instanceof Stopped) return;
    convergence.value = undefined;
    void tellTrouble(frame, error);
    this.screen.canvas.ariaBusy = "false";
  }
}
