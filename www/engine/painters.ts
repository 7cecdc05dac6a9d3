// Paints the frames that are shown: on the graphics card where that is quicker, and otherwise in the pool.
import { signal } from "@preact/signals";
import type { BackEnd } from "../../pkg/flyby";
import { Gpu } from "./gpu";
import type { CardPicture, Refusal } from "./gpu.worker";
import type { Pool, Strip } from "./pool";
import type { Picture, Size } from "./render.worker";

/** The time for the samples of a frame that follows the hand. */
const HAND_MS = 30;
/** A card that takes longer than this, as while it takes in a large model, is raced by the pool. */
const PATIENCE_MS = 250;
/** A card that has declined a frame is not asked for the next for this long. */
const REST_MS = 1000;
/** A card that takes longer than this for a draft is compared with the pool, and the quicker keeps the work for a while. */
const SLOW_MS = 45;
const VERDICT_MS = 8000;

/** A strip from either back end. The card's is the whole frame. */
export type Shown = Strip<ImageData | ImageBitmap> & { isFromCard?: boolean };

type Feed = (ports: MessagePort[]) => Promise<string>;

const never = new Promise<never>(() => undefined);

function shownOf({ image, milliseconds, count, samples }: CardPicture): Shown {
  return { top: 0, image, milliseconds, samples: count === samples ? 1 : samples, count, isFromCard: true };
}

/** Sizes a canvas for some strips, and puts them on it. */
export function putStrips(canvas: HTMLCanvasElement, strips: Shown[]): void {
  const width = strips[0]?.image.width ?? 1;
  const height = strips.reduce((sum, { image }) => sum + image.height, 0);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;
  context.globalCompositeOperation = "copy";
  for (const { image, top } of strips) {
    if (image instanceof ImageData) context.putImageData(image, 0, top);
    else context.drawImage(image, 0, top);
  }
}

export class Painters {
  /** There is none while the processor alone is wanted. */
  readonly gpu = signal<Gpu>();
  /** The pool paints while the card compiles the shaders of a new kind of frame. */
  readonly isCompiling = signal(false);
  #wanted?: BackEnd;
  /** The last frame had something for the card, and so the next one probably has. */
  #isSuited = false;
  #restsUntil = 0;
  /** The pictures that the card is late with. */
  #overdue = 0;
  /** The milliseconds that the card last took for a pixel. */
  #cost = Infinity;
  /** The pool is to paint a frame, for comparison with a slow card. */
  #isComparing = false;
  #comparedUntil = 0;

  constructor(
    private readonly pool: Pool,
    private readonly fetchAsset: (id: string) => Promise<Uint8Array>,
  ) {}

  /** Asking again for a card that has failed tries it afresh. */
  choose(wanted: BackEnd): void {
    if (wanted === this.#wanted && this.gpu.peek()?.state.peek().kind !== "unusable") return;
    this.#wanted = wanted;
    this.#isComparing = false;
    this.#restsUntil = 0;
    this.gpu.peek()?.close();
    this.gpu.value =
      wanted === "cpu" ? undefined : new Gpu(this.fetchAsset, { takesAny: wanted === "gpu", presents: true });
    this.#suit(this.#isSuited || wanted === "gpu");
  }

  #suit(isSuited: boolean): void {
    this.#isSuited = isSuited;
    if (isSuited) void this.gpu.peek()?.start();
  }

  /** Whether the card would be asked for the next frame. */
  get usesCard(): boolean {
    const isReady = this.gpu.peek()?.state.peek().kind === "ready";
    const isFree = this.#overdue === 0 && !this.#isComparing && performance.now() >= this.#restsUntil;
    return isReady && this.#isSuited && isFree && !this.isCompiling.peek();
  }

  /** How many frames are painted at a time. */
  get size(): number {
    return this.usesCard ? 1 : this.pool.size;
  }

  /** Whether a picture of this size would come as soon as the hand needs it. */
  isPrompt({ width, height }: Size): boolean {
    return this.usesCard && this.#cost * width * height < 2 * HAND_MS;
  }

  async #awaitCompiler(): Promise<void> {
    this.isCompiling.value = true;
    await this.gpu.peek()?.ask((remote) => remote.awaitCompiler());
    this.isCompiling.value = false;
  }

  #taken(answer: CardPicture | Refusal | undefined): Shown[] | undefined {
    if (answer === "unsuited") this.#suit(false);
    else if (answer === "declined") this.#restsUntil = performance.now() + REST_MS;
    else if (answer === "compiling") void this.#awaitCompiler();
    else if (answer) return [shownOf(answer)];
    return undefined;
  }

  #noted<Own extends Strip>(strips: Own[]): Own[] {
    if (!strips[0]) return strips;
    this.#suit(strips[0].suitsGpu === true);
    if (this.#isComparing) {
      const total = (part: (strip: Strip) => number) => strips.reduce((sum, strip) => sum + part(strip), 0);
      const cost = total((strip) => strip.milliseconds) / total(({ image }) => image.width * image.height);
      this.#isComparing = false;
      this.#comparedUntil = performance.now() + VERDICT_MS;
      if (cost / this.pool.size < this.#cost) this.#restsUntil = this.#comparedUntil;
    }
    return strips;
  }

  #timed({ milliseconds, count }: CardPicture, { width, height }: Size): void {
    this.#cost = milliseconds / (width * height);
    const isSlow = count === 0 && milliseconds > SLOW_MS;
    this.#isComparing = isSlow && this.#wanted === "auto" && performance.now() >= this.#comparedUntil;
  }

  async #either(picture: Picture, milliseconds: number, inPool: () => Promise<Strip[]>): Promise<Shown[]> {
    const onCpu = async () => this.#noted(await inPool());
    if (!this.usesCard) return onCpu();
    const asked = this.gpu.peek()?.ask<CardPicture | Refusal>((remote) => remote.show(picture, milliseconds));
    const onCard = Promise.resolve(asked).then((answer) => {
      if (typeof answer === "object") this.#timed(answer, picture);
      return this.#taken(answer);
    });
    const late = this.#wanted === "gpu" ? never : new Promise<"late">((ring) => setTimeout(ring, PATIENCE_MS, "late"));
    const first = await Promise.race([onCard, late]);
    if (first !== "late") return first ?? onCpu();
    this.#overdue++;
    return Promise.race([onCard.finally(() => this.#overdue--).then((strips) => strips ?? never), onCpu()]);
  }

  /** A frame in one piece. The card may spend so many milliseconds on its samples. */
  async whole(picture: Picture, milliseconds: number, signal?: AbortSignal): Promise<Shown> {
    signal?.throwIfAborted();
    const [strip] = await this.#either(picture, milliseconds, async () => [await this.pool.whole(picture, signal)]);
    return strip as Shown;
  }

  /** A frame as soon as it can be had. */
  shared(picture: Picture, signal?: AbortSignal): Promise<Shown[]> {
    signal?.throwIfAborted();
    return this.#either(picture, HAND_MS, () => this.pool.shared(picture, signal));
  }

  /** The same for the frame whose passes `feed` gives, and sends straight to any ports. */
  async fed(size: Size, feed: Feed): Promise<[passes: string, strips: Shown[]]> {
    if (this.usesCard) {
      const passes = await feed([]);
      return [passes, passes ? await this.shared({ ...size, passes }) : []];
    }
    const [passes, strips] = await this.pool.fed(size, feed);
    return [passes, this.#noted(strips)];
  }

  /** The mean of a frame's samples, each time that some have been added. If the card fails, the pool starts anew. */
  async *converging(picture: Picture, samples: number, signal: AbortSignal): AsyncGenerator<[number, Shown[]], void> {
    const gpu = this.usesCard ? this.gpu.peek() : undefined;
    while (gpu) {
      signal.throwIfAborted();
      const strips = this.#taken(await gpu.ask<CardPicture | Refusal>((remote) => remote.converge(picture)));
      if (!strips) break;
      const count = strips[0]?.count ?? samples;
      yield [count, strips];
      if (count === samples) return;
    }
    let count = 0;
    for await (const strips of this.pool.converging(picture, samples, signal)) yield [++count, strips];
  }

  /** Takes back the memory of a strip that has been shown. */
  recycle(strip: Shown): void {
    const { image } = strip;
    if (image instanceof ImageData) this.pool.recycle({ ...strip, image });
    else image.close();
  }

  close(): void {
    this.gpu.peek()?.close();
    this.pool.close();
  }
}
