// One of the pool: turns passes into pixels.
import { expose, transfer } from "comlink";
import init, { Painter } from "../../pkg/flyby";
import { lifeline } from "./lifeline";

export interface Picture {
  passes: string;
  width: number;
  height: number;
}

type Fetch = (id: string) => Promise<Uint8Array>;

let painter: Painter;
let fetchAsset: Fetch;

async function load(passes: string): Promise<void> {
  const supply = async (id: string) => painter.supply(id, await fetchAsset(id));
  await Promise.all(painter.load(passes).map(supply));
}

const api = {
  lifeline,

  async start(module: WebAssembly.Module, assets: Fetch) {
    await init({ module_or_path: module });
    painter = new Painter();
    fetchAsset = assets;
  },

  /** Fills `buffer` with the rows from `top` up to `bottom`, and hands it back. */
  async paint({ passes, width, height }: Picture, top: number, bottom: number, buffer: ArrayBuffer) {
    await load(passes);
    const milliseconds = painter.paint(width, height, top, bottom, new Uint8Array(buffer));
    return transfer({ buffer, milliseconds }, [buffer]);
  },

  async png({ passes, width, height }: Picture) {
    await load(passes);
    const file = painter.png(width, height);
    return transfer(file, [file.buffer]);
  },
};

export type RenderApi = typeof api;
expose(api);
