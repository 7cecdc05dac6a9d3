// The graphics card's worker: turns passes into pictures that stay on the card, or into pixels for a download.
import { expose, transfer } from "comlink";
import init, { GpuPainter, Purpose, check_trial } from "../../pkg/flyby_gpu";
import url from "../../pkg/flyby_gpu_bg.wasm?url";
import { awaitCompiler, compileInBackground, isCompiling } from "./compiling";
import { lifeline } from "./lifeline";
import type { Bytes, Picture, Size } from "./render.worker";
import { isWorthShowing } from "./samples";

/** A sample takes about this many times as long as a draft, until one has been timed. */
const DRAFTS_IN_SAMPLE = 4;
/** The time of a sample is trusted for this long. */
const MEMORY_MS = 5000;
/** A frame that is being summed answers about this often. */
const PIECE_MS = 100;

export interface CardPicture {
  image: ImageBitmap | ImageData;
  milliseconds: number;
  /** The samples that it has, which are none in a draft or a frame of one; and those of the finished frame. */
  count: number;
  samples: number;
}

/** The card has nothing to gain from a frame, cannot paint enough of it, or has yet to compile its shaders. */
export type Refusal = "unsuited" | "declined" | "compiling";

export interface Counters {
  uploaded: number;
  compiled: number;
  submitted: number;
  painted_by_cpu: number;
  resident: number;
}

interface Painted {
  pixels: Bytes;
  milliseconds: number;
}

type Fetch = (id: string) => Promise<Uint8Array>;

let painter: GpuPainter;
let canvas: OffscreenCanvas | undefined;
let fetchAsset: Fetch;
let loaded: string | undefined;
/** The frame whose sums are on the card, and how many samples they hold. */
let summed: { picture: Picture; count: number } | undefined;
/** The milliseconds that a pixel has lately taken in a draft, and in a sample. */
const cost = { draft: Infinity, sample: Infinity, sampledAt: -Infinity };

let queue: Promise<unknown> = Promise.resolve();

/** The painter holds one frame at a time, and waits for the card in the middle of it. */
function inTurn<T>(task: () => Promise<T>): Promise<T> {
  const done = queue.then(task);
  queue = done.catch(() => undefined);
  return done;
}

async function load(passes: string): Promise<Refusal | undefined> {
  if (passes === loaded) return undefined;
  loaded = undefined;
  try {
    const supply = async (id: string) => painter.supply(id, await fetchAsset(id));
    const supplied = await Promise.allSettled(painter.load(passes).map(supply));
    if (!painter.suits()) return "unsuited";
    if (supplied.some(({ status }) => status === "rejected")) return "declined";
    painter.gather();
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    // The processor meets the same fault of the film, and tells of it.
    return "declined";
  }
  loaded = passes;
  return undefined;
}

function sampleMilliseconds({ width, height }: Size): number {
  const isKnown = performance.now() - cost.sampledAt < MEMORY_MS;
  return (isKnown ? cost.sample : DRAFTS_IN_SAMPLE * cost.draft) * width * height;
}

/** How many samples of this very frame are summed already. */
function summedOf({ passes, width, height }: Picture): number {
  const same = summed?.picture.passes === passes && summed.picture.width === width && summed.picture.height === height;
  return same ? (summed?.count ?? 0) : 0;
}

/** Paints the loaded frame up to so many samples, or with none as a draft, and notes how long that takes. */
async function paint(picture: Picture, count: number, purpose: Purpose): Promise<Painted | Refusal> {
  if (isCompiling()) return "compiling";
  const { width, height } = picture;
  const first = summedOf(picture) < count ? summedOf(picture) : 0;
  const started = performance.now();
  summed = undefined;
  const pixels = (await painter.paint(width, height, first, count, purpose)) as Bytes | undefined;
  if (!pixels) return isCompiling() ? "compiling" : "declined";
  summed = { picture, count };
  const milliseconds = performance.now() - started;
  if (count === 0) cost.draft = milliseconds / (width * height);
  else Object.assign(cost, { sample: milliseconds / (width * height * (count - first)), sampledAt: performance.now() });
  return { pixels, milliseconds };
}

async function view(picture: Picture, count: number): Promise<CardPicture | Refusal> {
  const painted = await paint(picture, count, Purpose.Viewing);
  if (typeof painted === "string") return painted;
  const { pixels, milliseconds } = painted;
  const image = canvas?.transferToImageBitmap() ?? new ImageData(new Uint8ClampedArray(pixels.buffer), picture.width);
  const moved = image instanceof ImageData ? image.data.buffer : image;
  return transfer({ image, milliseconds, count, samples: painter.samples() }, [moved]);
}

/** Waits for any shaders that a frame needs. It gives nothing if the frame is refused. */
async function patiently<Answer extends object>(ask: () => Promise<Answer | Refusal>): Promise<Answer | undefined> {
  for (let answer = await ask(); ; answer = await ask()) {
    if (answer !== "compiling") return typeof answer === "string" ? undefined : answer;
    await awaitCompiler();
  }
}

/** The count after the next piece of a frame's samples. */
function nextCount(picture: Picture): number {
  const piece = Math.max(1, Math.floor(PIECE_MS / sampleMilliseconds(picture)));
  return Math.min(painter.samples(), summedOf(picture) + piece);
}

/** Paints the test scene, and looks at it by the same way that a viewer's pictures take. */
async function tryOut(): Promise<void> {
  const [width = 0, height = 0] = painter.load_trial();
  const shown = await patiently(() => view({ passes: "", width, height }, 0));
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!shown || !context) throw new Error("it could not paint a test scene");
  if (shown.image instanceof ImageBitmap) context.drawImage(shown.image, 0, 0);
  const { data } = shown.image instanceof ImageData ? shown.image : context.getImageData(0, 0, width, height);
  check_trial(new Uint8Array(data.buffer));
  // So small a picture says little of the time that a pixel takes.
  cost.draft = Infinity;
}

const api = {
  lifeline,
  awaitCompiler,

  /** Unless it `presents`, its pictures are read back from the card. An error says why the card cannot be used. */
  async start(assets: Fetch, presents: boolean) {
    await init({ module_or_path: url }).catch(() => Promise.reject(new Error("its module could not be fetched")));
    // The page hears this, and has the module stored for use offline.
    new BroadcastChannel("flyby used").postMessage(new URL(url, location.href).href);
    canvas = presents ? new OffscreenCanvas(1, 1) : undefined;
    compileInBackground();
    painter = await GpuPainter.open(canvas);
    fetchAsset = assets;
    await tryOut();
  },

  /** A frame of many samples has as many as fit in so many milliseconds, if that makes it better than a draft. */
  show: (picture: Picture, milliseconds: number) =>
    inTurn(async () => {
      const refusal = await load(picture.passes);
      if (refusal) return refusal;
      const samples = painter.samples();
      const count = Math.min(samples, Math.floor(milliseconds / sampleMilliseconds(picture)));
      return view(picture, samples > 1 && isWorthShowing(count, samples) ? count : 0);
    }),

  /** Adds some samples to a frame, and shows their mean. */
  converge: (picture: Picture) => inTurn(async () => (await load(picture.passes)) ?? view(picture, nextCount(picture))),

  /** Adds some samples to a frame. Once it has all, it comes with its pixels: 8-bit sRGB, or if `deep`, floats of light. */
  save: (picture: Picture, deep: boolean) =>
    inTurn(async () => {
      if (await load(picture.passes)) return undefined;
      const samples = painter.samples();
      const count = samples > 1 ? nextCount(picture) : 0;
      const painted = await patiently(() => paint(picture, count, deep ? Purpose.SavingDeep : Purpose.Saving));
      return painted && transfer({ pixels: painted.pixels, share: count / samples }, [painted.pixels.buffer]);
    }),

  /** Paints a draft and shows nothing, as a benchmark does. Tells whether the card took it. */
  time: (picture: Picture) =>
    inTurn(
      async () =>
        !(await load(picture.passes)) && (await patiently(() => paint(picture, 0, Purpose.Timing))) !== undefined,
    ),

  counters: () => inTurn(() => Promise.resolve(JSON.parse(painter.counters()) as Counters)),
};

export type GpuApi = typeof api;
expose(api);
