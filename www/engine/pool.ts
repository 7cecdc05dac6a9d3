// The render workers. A scrub shares one frame among them by bands; playback and downloads give each a frame.
import { type Remote, proxy, transfer } from "comlink";
import { Helper, WorkerLost } from "./helper";
import { compiled } from "./module";
import type { Picture, RenderApi } from "./render.worker";

/** The core paints in bands of this many rows, so a strip must start on a multiple of it. */
const BAND_ROWS = 8;
/** More strips than workers, since those that cross a planet take far longer than empty sky. */
const STRIPS_PER_WORKER = 3;
const SPARE_BYTES = 64 << 20;

export interface Strip {
  top: number;
  image: ImageData;
  milliseconds: number;
}

export class Pool {
  #idle: Helper<RenderApi>[];
  #queue: ((helper: Helper<RenderApi>) => void)[] = [];
  #spare: ArrayBuffer[] = [];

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

  /** Runs a task on the next free worker, and once more if that worker is lost. */
  async #run<T>(task: (remote: Remote<RenderApi>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let helper = this.#idle.shift() ?? (await new Promise<Helper<RenderApi>>((take) => this.#queue.push(take)));
    try {
      signal?.throwIfAborted();
      return await helper.ask(task).catch((error: unknown) => {
        if (!(error instanceof WorkerLost)) throw error;
        helper = this.#hire();
        return helper.ask(task);
      });
    } finally {
      const next = this.#queue.shift();
      if (next) next(helper);
      else this.#idle.push(helper);
    }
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
    return this.#run(async (remote) => {
      const empty = this.#buffer(picture.width * (bottom - top) * 4);
      const { buffer, milliseconds } = await remote.paint(picture, top, bottom, transfer(empty, [empty]));
      return { top, image: new ImageData(new Uint8ClampedArray(buffer), picture.width), milliseconds };
    }, signal);
  }

  /** A frame from one worker. */
  whole(picture: Picture, signal?: AbortSignal): Promise<Strip> {
    return this.#strip(picture, 0, picture.height, signal);
  }

  /** A frame from all of them. */
  shared(picture: Picture, signal?: AbortSignal): Promise<Strip[]> {
    const rows = Math.ceil(picture.height / (this.size * STRIPS_PER_WORKER * BAND_ROWS)) * BAND_ROWS;
    const tops = Array.from({ length: Math.ceil(picture.height / rows) }, (_, index) => index * rows);
    return Promise.all(tops.map((top) => this.#strip(picture, top, Math.min(top + rows, picture.height), signal)));
  }

  png(picture: Picture, signal?: AbortSignal): Promise<Uint8Array> {
    return this.#run((remote) => remote.png(picture), signal);
  }
}
