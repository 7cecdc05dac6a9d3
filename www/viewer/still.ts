// Shows the frame under a resting or dragged playhead: a coarse picture at once, then a sharp one,
// which converges if the frame has many samples.
import { signal } from "@preact/signals";
import type { Dragging, ThingBox } from "../../pkg/flyby";
import type { Picture } from "../engine/render.worker";
import { Stopped } from "../engine/helper";
import type { Shown } from "../engine/painters";
import { isWorthShowing } from "../engine/samples";
import { gpuState, opened, painters, project } from "../state";
import { cached, isCached } from "./cache";
import { type Screen, passesOf, sized, tellTrouble, trouble } from "./screen";

const COARSE_WIDTH = 640;
/** A picture up to this wide takes little longer than a coarse one, so it is rendered sharp at once. */
const WIDEST_AT_ONCE = 800;
/** While the playhead is being dragged, refining would only hold up the next coarse picture. */
const SETTLE_MS = 60;

/** A drag whose pictures take longer than this goes on coarsely. Its first few fill the workers' stores, and do not count. */
const SLOW_DRAG_MS = 70;
const FIRST_OF_DRAG = 3;

/** How many of its samples the picture has, while it is gathering them. */
export const convergence = signal<[number, number]>();

/** The drag that the picture follows. While one is ending, the picture waits for the script. */
export const held = signal<Dragging | "ending">();
/** Where that drag has taken its things. */
export const dragged = signal<ThingBox[]>();

interface FirstPicture {
  passes: string;
  /** There are none if the picture is on the canvas already. */
  strips: Shown[];
  /** It needs no refining. */
  isFinished: boolean;
  /** The strips are not the cache's, so their memory can be used again. */
  recycle: boolean;
}

export class Still {
  #wanted?: { frame: number; isFed: boolean; signal: AbortSignal; dragging?: Dragging };
  #drag = { pictures: 0, isSlow: false };
  /** The frame, passes and size of the picture on the canvas, if that was finished at once. */
  #finished?: string;
  #last = { frame: -1, writes: 0 };
  #busy = false;
  /** Counts playbacks and films, so that a picture asked for before one never lands on top of it. */
  #epoch = 0;

  constructor(private readonly screen: Screen) {
    opened.subscribe(() => this.#forget());
    gpuState.subscribe(() => (this.#finished = undefined));
    painters.isCompiling.subscribe(() => (this.#finished = undefined));
  }

  #forget(): void {
    this.#epoch++;
    this.#finished = undefined;
  }

  /** Asks for a frame, after so many quick writes. Returns the way to withdraw the request. */
  request(frame: number, writes: number, dragging?: Dragging): () => void {
    const controller = new AbortController();
    // A scrub or a keystroke almost always needs a new picture, so the workers start on it without waiting for the page.
    const isNew = writes !== this.#last.writes || (frame !== this.#last.frame && !isCached(frame));
    this.#last = { frame, writes };
    this.#wanted = { frame, isFed: isNew && !project.busy.peek(), signal: controller.signal, dragging };
    if (!dragging) this.#drag = { pictures: 0, isSlow: false };
    this.screen.canvas.ariaBusy = "true";
    if (!this.#busy) void this.#work();
    return () => controller.abort();
  }

  yieldToPlayback(): void {
    this.#wanted = undefined;
    this.#forget();
    this.screen.canvas.ariaBusy = "false";
  }

  /** A coarse picture is finished even if the playhead has moved on, or a fast drag would show nothing. */
  async #work(): Promise<void> {
    this.#busy = true;
    while (this.#wanted) {
      const { frame, isFed, signal, dragging } = this.#wanted;
      const epoch = this.#epoch;
      this.#wanted = undefined;
      try {
        const { passes, strips, isFinished, recycle } = await (dragging
          ? this.#draggedPicture(frame, dragging)
          : this.#firstPicture(frame, isFed));
        if (epoch === this.#epoch && strips.length > 0) {
          this.screen.show(strips, frame);
          this.#finished = isFinished ? JSON.stringify([frame, sized(passes, this.screen.usefulWidth)]) : undefined;
        }
        if (recycle) for (const strip of strips) painters.recycle(strip);
        if (!isFinished) setTimeout(() => void this.#refine(passes, frame, signal), SETTLE_MS);
        else if (!signal.aborted) this.screen.canvas.ariaBusy = "false";
      } catch (error) {
        this.#fail(error, frame, signal);
      }
    }
    this.#busy = false;
  }

  /** It is never refined, since the next comes at once. Where the things cannot go, the last picture stays. */
  async #draggedPicture(frame: number, dragging: Dragging): Promise<FirstPicture> {
    const { usefulWidth } = this.screen;
    const started = performance.now();
    let boxes = dragged.peek();
    const feed = async (ports: MessagePort[]) => {
      const answer = await project.feed("drag", { dragging, playhead: frame }, ports);
      boxes = answer.boxes;
      return answer.passes;
    };
    const size = sized("", this.#drag.isSlow ? Math.min(usefulWidth, COARSE_WIDTH) : usefulWidth);
    const [, strips = []] = await painters.fed(size, feed).catch(() => []);
    this.#drag.isSlow ||= ++this.#drag.pictures > FIRST_OF_DRAG && performance.now() - started > SLOW_DRAG_MS;
    if (held.peek()) dragged.value = boxes;
    return { passes: "", strips, isFinished: true, recycle: true };
  }

  async #firstPicture(frame: number, isFed: boolean): Promise<FirstPicture> {
    const { usefulWidth } = this.screen;
    const width =
      usefulWidth <= WIDEST_AT_ONCE || painters.isPrompt(sized("", usefulWidth)) ? usefulWidth : COARSE_WIDTH;
    const rendered = (passes: string, strips: Shown[]): FirstPicture => {
      const isSharp = strips[0]?.image.width === this.screen.usefulWidth;
      return { passes, strips, isFinished: isSharp && strips[0]?.samples === 1, recycle: true };
    };
    if (isFed) {
      const size = sized("", width);
      // Whatever goes wrong here is met again below, where a lost worker is asked twice.
      const fed = await painters.fed(size, (ports) => project.feed("passes", { frame }, ports)).catch(() => undefined);
      const isSameShape = JSON.stringify(size) === JSON.stringify(sized("", width));
      if (fed && isSameShape) return rendered(...fed);
    }
    const passes = await passesOf(frame);
    const isShown = this.#finished === JSON.stringify([frame, sized(passes, this.screen.usefulWidth)]);
    if (isShown && !trouble.peek()) return { passes, strips: [], isFinished: true, recycle: false };
    const known = cached(frame, passes);
    if (known && known.image.width >= Math.min(COARSE_WIDTH, usefulWidth)) {
      return { passes, strips: [known], isFinished: false, recycle: false };
    }
    return rendered(passes, await painters.shared(sized(passes, width)));
  }

  async #refine(passes: string, frame: number, signal: AbortSignal): Promise<void> {
    try {
      const picture = sized(passes, this.screen.usefulWidth);
      const strips = await painters.shared(picture, signal);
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
    convergence.value = [0, samples];
    for await (const [count, strips] of painters.converging(picture, samples, signal)) {
      signal.throwIfAborted();
      convergence.value = [count, samples];
      if (isWorthShowing(count, samples)) this.#show(strips, frame);
    }
    done();
  }

  #show(strips: Shown[], frame: number): void {
    this.#finished = undefined;
    this.screen.show(strips, frame);
    for (const strip of strips) painters.recycle(strip);
  }

  #fail(error: unknown, frame: number, signal: AbortSignal): void {
    if (signal.aborted || error instanceof Stopped) return;
    convergence.value = undefined;
    void tellTrouble(frame, error);
    this.screen.canvas.ariaBusy = "false";
  }
}
