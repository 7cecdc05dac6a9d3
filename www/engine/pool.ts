// The render workers. A scrub shares one frame among them by bands; playback and downloads give each a frame.
import { type Remote, proxy, transfer } from "comlink";
import { Helper, Stopped, WorkerLost } from "./helper";
import { compiled } from "./module";
import type { Bytes, Painted, Picture, PngKind, RenderApi, Rows, Size } from "./render.worker";

/** The core paints in bands of this many rows, so a strip must start on a multiple of it. */
const BAND_ROWS = 8;
/** More strips than workers, since those that cross a planet take far longer than empty sky. */
const STRIPS_PER_WORKER = 3;
/** A strip that is summed has at most this many pixels, at 16 bytes each. */
const SUMMED_PIXELS = 1 << 20;
const SPARE_BYTES = 64 << 20;

export interface Strip<Image = ImageData> {
  top: number;
  image: Image;
  milliseconds: number;
  /** With more than one, this is a draft of a frame that takes so many samples. */
  samples?: number;
  /** The samples that it is the mean of, if the graphics card has summed some. */
  count?: number;
  /** Its frame has something that a graphics card would paint much faster. */
  suitsGpu?: boolean;
}

function divided(height: number, count: number): Rows[] {
  const rows = Math.ceil(height / (count * BAND_ROWS)) * BAND_ROWS;
  return Array.from({ length: Math.ceil(height / rows) }, (_, index) => [
    index * rows,
    Math.min((index + 1) * rows, height),
  ]);
}

function stripOf({ buffer, ...facts }: Painted, { width }: Size): Strip {
  return { ...facts, image: new ImageData(new Uint8ClampedArray(buffer), width) };
}

export class Pool {
  #idle: Helper<RenderApi>[];
  #queue: ((helper: Helper<RenderApi>) => void)[] = [];
  #spare: ArrayBuffer[] = [];
  #closed = false;

  constructor(
    readonly size: number,
    private readonly fetchAsset: (id: string) => Promise<Uint8Array>,
  ) {
    this.#idle = Array.from({ length: size }, () => this.#hire());
  }

  #hire(): Helper<RenderApi> {
    const worker = new Worker(new URL("./render.worker.ts", import.meta.url), { type: "module", name: "render" });
    return new Helper<RenderApi>(worker, async (remote) => remote.start(await compiled, proxy(this.fetchAsset)));
  }

  /**
   * Runs a task on the next free worker, and once more if that worker is lost. One that `isLong` is not waited for after
   * the signal: its worker is replaced.
   */
  async run<T>(task: (remote: Remote<RenderApi>) => Promise<T>, signal?: AbortSignal, isLong = false): Promise<T> {
    let helper = this.#idle.shift() ?? (await new Promise<Helper<RenderApi>>((take) => this.#queue.push(take)));
    const abandon = () => helper.stop(new Stopped("It was cancelled."));
    if (isLong) signal?.addEventListener("abort", abandon);
    try {
      signal?.throwIfAborted();
      return await helper.ask(task).catch((error: unknown) => {
        if (!(error instanceof WorkerLost) || this.#closed) throw error;
        helper = this.#hire();
        signal?.throwIfAborted();
        return helper.ask(task);
      });
    } finally {
      signal?.removeEventListener("abort", abandon);
      const next = this.#queue.shift();
      if (next) next(helper);
      else this.#idle.push(helper);
      if (this.#closed) this.close();
    }
  }

  /** Stops each worker, as soon as it is idle. */
  close(): void {
    this.#closed = true;
    for (const helper of this.#idle) helper.stop(new Stopped("The workers are closed."));
  }

  #buffer(bytes: number): ArrayBuffer {
    const index = this.#spare.findIndex((buffer) => buffer.byteLength === bytes);
    return (index < 0 ? undefined : this.#spare.splice(index, 1)[0]) ?? new ArrayBuffer(bytes);
  }

  /** Takes back the memory of a strip that has been shown. */
  recycle({ image }: Strip): void {
    this.#spare.push(image.data.buffer);
    while (this.#spare.reduce((sum, buffer) => sum + buffer.byteLength, 0) > SPARE_BYTES) this.#spare.shift();
  }

  #strip(picture: Picture, top: number, bottom: number, signal?: AbortSignal): Promise<Strip> {
    return this.run(async (remote) => {
      const empty = this.#buffer(picture.width * (bottom - top) * 4);
      return stripOf(await remote.paint(picture, top, bottom, transfer(empty, [empty])), picture);
    }, signal);
  }

  /** Renders a frame in one worker. */
  whole(picture: Picture, signal?: AbortSignal): Promise<Strip> {
    return this.#strip(picture, 0, picture.height, signal);
  }

  /** Renders a frame in all the workers, in as many strips as suit so many workers. */
  shared(picture: Picture, signal?: AbortSignal, workers = this.size): Promise<Strip[]> {
    const strips = divided(picture.height, workers * STRIPS_PER_WORKER);
    return Promise.all(strips.map(([top, bottom]) => this.#strip(picture, top, bottom, signal)));
  }

  /**
   * Renders a frame whose passes `feed` sends straight to the workers. After a click or a key, a browser holds back the
   * page's messages until it has drawn, so each worker gets its whole share of the strips beforehand.
   */
  async fed(size: Size, feed: (ports: MessagePort[]) => Promise<string>): Promise<[passes: string, strips: Strip[]]> {
    const strips = divided(size.height, this.size * 2 * STRIPS_PER_WORKER);
    const channels = strips.slice(0, this.size).map(() => new MessageChannel());
    const passes = feed(channels.map(({ port1 }) => port1));
    // If the feeder is lost, the workers would wait for ever.
    const starved = new AbortController();
    passes.catch((error: unknown) => {
      if (error instanceof WorkerLost || error instanceof DOMException) starved.abort();
    });
    const shares = channels.map(({ port2 }, worker) => {
      const paint = (remote: Remote<RenderApi>) => {
        const own = strips.filter((_, index) => index % channels.length === worker);
        const jobs = own.map((rows): [Rows, ArrayBuffer] => [rows, this.#buffer(size.width * (rows[1] - rows[0]) * 4)]);
        const buffers = jobs.map(([, buffer]) => buffer);
        return remote.paintFed(transfer(port2, [port2]), size, transfer(jobs, buffers));
      };
      return this.run(paint, starved.signal, true);
    });
    const [sent, ...done] = await Promise.all([passes, ...shares]);
    return [sent, done.flat().map((strip) => stripOf(strip, size))];
  }

  /** The mean of the first sample, then of the first two, and so on. Other work can get in between any two. */
  async *#means(picture: Picture, rows: Rows, samples: number, signal?: AbortSignal): AsyncGenerator<Strip, void> {
    const top = rows[0];
    const height = rows[1] - rows[0];
    let sums = new ArrayBuffer(Math.ceil(picture.width / 4) * height * 64);
    for (let sample = 0; sample < samples; sample++) {
      const added = await this.run((remote) => {
        // The sums are copied, so that they outlive a worker that is lost.
        const empty = this.#buffer(picture.width * height * 4);
        return remote.add(picture, rows, sample, sums, transfer(empty, [empty]));
      }, signal);
      sums = added.sums;
      yield { top, image: new ImageData(new Uint8ClampedArray(added.buffer), picture.width), milliseconds: 0 };
    }
  }

  /** A frame from all the workers, once for each sample that is added to it. */
  async *converging(picture: Picture, samples: number, signal?: AbortSignal): AsyncGenerator<Strip[], void> {
    const count = Math.max(2 * this.size, Math.ceil((picture.width * picture.height) / SUMMED_PIXELS));
    const strips = divided(picture.height, count).map((rows) => this.#means(picture, rows, samples, signal));
    for (let sample = 0; sample < samples; sample++) {
      yield (await Promise.all(strips.map((strip) => strip.next()))).flatMap(({ value }) => value ?? []);
    }
  }

  /** If the frame has many samples, `sampled` is told what share of them is done. */
  async png(picture: Picture, kind: PngKind, signal?: AbortSignal, sampled?: (share: number) => void): Promise<Bytes> {
    const { width, height } = picture;
    const fileOrSamples = await this.run<Bytes | number>((remote) => remote.png(picture, kind), signal, kind.deep);
    if (typeof fileOrSamples !== "number") return fileOrSamples;
    const pixels = new Uint8Array(width * height * 4);
    let done = 0;
    for (const rows of divided(height, Math.ceil((width * height) / SUMMED_PIXELS))) {
      for await (const strip of this.#means(picture, rows, fileOrSamples, signal)) {
        pixels.set(strip.image.data, strip.top * width * 4);
        done += strip.image.height;
        sampled?.(done / (height * fileOrSamples));
        this.recycle(strip);
      }
    }
    return this.encoded(picture, kind, pixels, signal);
  }

  /** A PNG file of a frame that has been painted. */
  async encoded(picture: Picture, kind: PngKind, pixels: Uint8Array, signal?: AbortSignal): Promise<Bytes> {
    return (await this.run<Bytes | number>((remote) => remote.png(picture, kind, pixels), signal)) as Bytes;
  }
}
