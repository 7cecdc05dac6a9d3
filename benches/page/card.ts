// Frames on the browser's WebGPU adapter: how long they take, and how well they agree with the processor's.
import { fetchAsset } from "../../www/engine/assets";
import { Gpu } from "../../www/engine/gpu";
import type { CardPicture, Refusal } from "../../www/engine/gpu.worker";
import { Pool } from "../../www/engine/pool";
import type { Picture } from "../../www/engine/render.worker";
import { type Sent, open } from "./sent";

/** A film on the adapter, at its own size or this high. */
async function opened(files: Sent, high?: number) {
  const project = await open(files);
  const assets = (id: string) => fetchAsset([project], id);
  const gpu = new Gpu(assets, { takesAny: true, presents: true });
  const film = project.outline.peek();
  const height = high ?? film.height;
  const width = Math.round((height * film.width) / film.height);
  await gpu.start();

  return {
    assets,
    gpu,
    /** One of so many frames that are spread over the film. */
    async picture(index: number, count: number): Promise<Picture> {
      const frame = Math.floor(((index + 0.5) * film.frames) / count);
      return { passes: await project.ask("passes", { frame }), width, height };
    },
    async show(picture: Picture): Promise<CardPicture | Refusal> {
      for (;;) {
        const shown = await gpu.ask<CardPicture | Refusal>((remote) => remote.show(picture, 0));
        if (!shown) throw new Error(JSON.stringify(gpu.state.peek()));
        if (shown !== "compiling") return shown;
        await gpu.ask((remote) => remote.awaitCompiler());
      }
    },
    close() {
      gpu.close();
      project.close();
    },
  };
}

/**
 * For each round of so many frames, the milliseconds until the adapter has finished one, and until the page has it too.
 * With them come the adapter's name, and the bytes uploaded and the pipelines compiled for a frame.
 */
export async function onCard(files: Sent, rounds: number, count: number, high?: number) {
  const film = await opened(files, high);
  const finish = async (picture: Picture) => {
    if (!(await film.gpu.ask((remote) => remote.time(picture)))) throw new Error("The card did not paint a frame");
  };
  const show = async (picture: Picture) => {
    const shown = await film.show(picture);
    if (typeof shown === "string") throw new Error(`The frame was ${shown}`);
    if (shown.image instanceof ImageBitmap) shown.image.close();
  };

  async function round(paint: (picture: Picture) => Promise<void>): Promise<number> {
    const started = performance.now();
    for (let index = 0; index < count; index++) await paint(await film.picture(index, count));
    return (performance.now() - started) / count;
  }

  await round(finish);
  await round(show);
  const warm = await film.gpu.ask((remote) => remote.counters());
  const finished = [];
  const shown = [];
  for (let index = 0; index < rounds; index++) {
    finished.push(await round(finish));
    shown.push(await round(show));
  }
  const last = await film.gpu.ask((remote) => remote.counters());
  const each = (counter: "uploaded" | "compiled") =>
    ((last?.[counter] ?? NaN) - (warm?.[counter] ?? NaN)) / (2 * rounds * count);
  const state = film.gpu.state.peek();
  film.close();
  const name = "name" in state ? state.name : "";
  return { finished, shown, name, uploaded: each("uploaded"), compiled: each("compiled") };
}

function levelsOf(image: ImageBitmap | ImageData): Uint8ClampedArray {
  if (image instanceof ImageData) return image.data;
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  if (!context) throw new Error("There is no canvas");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height).data;
}

/** The peak signal-to-noise ratio of the colour channels. */
function decibels(own: Uint8ClampedArray, other: Uint8ClampedArray): number {
  const squares = own.reduce((sum, level, at) => (at % 4 === 3 ? sum : sum + (level - (other[at] ?? NaN)) ** 2), 0);
  return 10 * Math.log10((255 ** 2 * 0.75 * own.length) / squares);
}

/** For so many frames of a film, the decibels by which the viewer's two pictures agree, or why the card has none. */
export async function agreement(files: Sent, count: number, high: number): Promise<(number | Refusal)[]> {
  const film = await opened(files, high);
  const pool = new Pool(1, film.assets);
  const found: (number | Refusal)[] = [];
  for (let index = 0; index < count; index++) {
    const picture = await film.picture(index, count);
    const shown = await film.show(picture);
    if (typeof shown === "string") found.push(shown);
    else found.push(decibels(levelsOf(shown.image), (await pool.whole(picture)).image.data));
  }
  pool.close();
  film.close();
  return found;
}
