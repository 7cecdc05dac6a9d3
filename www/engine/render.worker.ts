// One of the pool: turns passes into pixels.
import { expose, transfer } from "comlink";
import { Painter, contact_sheet, gif_piece, i420 } from "../../pkg/flyby";
import { startCore } from "./core";
import { lifeline } from "./lifeline";

export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  passes: string;
}

export interface Painted {
  top: number;
  buffer: ArrayBuffer;
  milliseconds: number;
  samples: number;
  suitsGpu: boolean;
}

export interface PngKind {
  deep: boolean;
  alpha?: boolean;
}

export type Bytes = Uint8Array<ArrayBuffer>;
/** The rows from the first number up to the second. */
export type Rows = [number, number];
type Fetch = (id: string) => Promise<Uint8Array>;

let painter: Painter;
let fetchAsset: Fetch;

/** The painter keeps what it has prepared of these passes, for the next strip of them. */
let loaded: string | undefined;

async function load(passes: string): Promise<void> {
  if (passes === loaded) return;
  loaded = undefined;
  const supply = async (id: string) => painter.supply(id, await fetchAsset(id));
  await Promise.all(painter.load(passes).map(supply));
  loaded = passes;
}

function painted({ width, height }: Size, [top, bottom]: Rows, buffer: ArrayBuffer): Painted {
  const milliseconds = painter.paint(width, height, top, bottom, new Uint8Array(buffer));
  return { top, buffer, milliseconds, samples: painter.samples(), suitsGpu: painter.suits_gpu() };
}

const moved = (bytes: Uint8Array) => transfer(bytes as Bytes, [bytes.buffer]);

const api = {
  lifeline,

  async start(module: WebAssembly.Module, assets: Fetch) {
    await startCore(module);
    painter = new Painter();
    fetchAsset = assets;
  },

  /** Fills `buffer` with the rows from `top` up to `bottom`, and hands it back. */
  async paint(picture: Picture, top: number, bottom: number, buffer: ArrayBuffer) {
    await load(picture.passes);
    return transfer(painted(picture, [top, bottom], buffer), [buffer]);
  },

  /** Paints several strips of the passes that come through a port. If none come, it paints nothing. */
  async paintFed(feed: MessagePort, size: Size, strips: [Rows, ArrayBuffer][]) {
    const { data: passes } = await new Promise<MessageEvent<string>>((receive) => (feed.onmessage = receive));
    feed.close();
    if (!passes) return [];
    await load(passes);
    const results = strips.map(([rows, buffer]) => painted(size, rows, buffer));
    return transfer(
      results,
      results.map(({ buffer }) => buffer),
    );
  },

  /** Adds one sample of those rows to `sums`, fills `buffer` with the mean so far, and hands both back. */
  async add(
    { passes, width, height }: Picture,
    [top, bottom]: Rows,
    sample: number,
    sums: ArrayBuffer,
    buffer: ArrayBuffer,
  ) {
    await load(passes);
    painter.add(width, height, top, bottom, sample, new Uint8Array(sums), new Uint8Array(buffer));
    return transfer({ sums, buffer }, [sums, buffer]);
  },

  /** Without `pixels`, a frame of many samples gives only their number: it would hold the worker for too long. */
  async png({ passes, width, height }: Picture, { deep, alpha }: PngKind, pixels?: Uint8Array) {
    await load(passes);
    if (!pixels && !deep && painter.samples() > 1) return painter.samples();
    return moved(painter.png(width, height, deep, alpha, pixels));
  },

  i420: (png: Uint8Array) => moved(i420(png)),
  gif: (png: Uint8Array, delay: number, isFirst: boolean, isLast: boolean) =>
    moved(gif_piece(png, delay, isFirst, isLast)),
  sheet: (pngs: Uint8Array[]) => moved(contact_sheet(pngs)),
};

export type RenderApi = typeof api;
expose(api);
