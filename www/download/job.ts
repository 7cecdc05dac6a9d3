// A download: renders the frames that are not finished, in binary order, and then puts them into one file. It has
// its own copy of the project, so the user may go on editing.
import { signal } from "@preact/signals";
import { makeZip } from "client-zip";
import type { Plan, Version } from "../../pkg/flyby";
import { say } from "../console/log";
import { fetchAsset } from "../engine/assets";
import { Gpu } from "../engine/gpu";
import { describe } from "../engine/helper";
import { Project } from "../engine/project";
import type { Bytes } from "../engine/render.worker";
import { recall, remember } from "../parts/remembered";
import { mixer } from "../sound/mixing";
import { outline, playing, pool, project, seek, snapshots } from "../state";
import { openId } from "../storage/saving";
import { name } from "../storage/status";
import { counted, fileSize } from "../parts/amounts";
import { beginSet, finished, isFinished, keep } from "./finished";
import { save, spool } from "./spool";

const SHEET = { frames: 16, width: 480 };
/** A fixed date, so that the same film gives the same ZIP. */
const DATE = new Date(2000, 0, 1);

export interface Request {
  /** `video` is the first kind that this browser can encode. */
  format: "video" | "mp4" | "webm" | "gif" | "frames" | "still" | "sheet";
  /** A preset, in place of the film's own size. */
  size?: string;
  widest?: number;
  range?: [number, number];
  deep?: boolean;
  alpha?: boolean;
  prefix?: string;
  /** The graphics card renders it. */
  gpu?: boolean;
  /** Symbols with values that win over the script's, each as it would be typed. */
  sets?: [string, string][];
  /** Whether subtitles are drawn on the picture, saved in files of their own, both or neither. */
  subtitles?: "burn" | "beside" | "both" | "none";
}

const versionOf = ({ sets = [], subtitles = "burn" }: Request): Version => ({
  sets,
  burns_subtitles: subtitles === "burn" || subtitles === "both",
});

export interface Progress {
  stage: "Rendering" | "Writing";
  done: number;
  frames: number;
  /** Frames a second, without those that were finished before. */
  rate: number;
  /** The share of the next frame that is done, if it has many samples. */
  sampled?: number;
  cancel: () => void;
}

export const progress = signal<Progress>();
/** Why the last download failed. */
export const failure = signal<string>();

/** The script has a mistake that only some frames show. */
class FrameFailed extends Error {
  constructor(
    readonly frame: number,
    cause: string,
  ) {
    super(`on frame ${frame}, ${cause}`);
  }
}

/** Starts each task a little before it is wanted: enough to keep every worker busy, and no more. */
async function* ahead<Item, Result>(items: Item[], task: (item: Item, index: number) => Promise<Result>) {
  const started: Promise<Result>[] = [];
  for (const [index, item] of items.entries()) {
    started.push(task(item, index));
    started.at(-1)?.catch(() => undefined);
    if (started.length > 2 * pool.size) yield* await Promise.all(started.splice(0, 1));
  }
  yield* started;
}

class Job {
  /** The hash of each frame that is in storage. */
  readonly stored = new Map<number, string>();
  rendered = 0;
  #rendering = new Map<string, Promise<Bytes>>();
  #frames: number[];

  constructor(
    private readonly project: Project,
    private readonly film: { id: string | undefined; title: string },
    private readonly request: Request,
    readonly plan: Plan,
    private readonly controller: AbortController,
    readonly gpu?: Gpu,
  ) {
    this.#frames = plan.order.toSorted((a, b) => a - b);
  }

  async #planned(frame: number) {
    const { format, deep = false, alpha } = this.request;
    const { passes, hash } = await this.project
      .ask("plannedFrame", {
        frame,
        width: this.plan.width,
        height: this.plan.height,
        numbered: format === "sheet",
        version: versionOf(this.request),
      })
      .catch(async (error: unknown) => {
        const problem = await this.project.ask("trouble", { frame });
        throw problem ? new FrameFailed(frame, problem.full.split("\n")[0] ?? "") : error;
      });
    return { passes, hash: `${hash} ${deep} ${alpha}${this.gpu ? " gpu" : ""}` };
  }

  /** Equal frames that are under way together, as on twos, are rendered once. */
  #render(passes: string, hash: string): Promise<Bytes> {
    const { width, height } = this.plan;
    const { deep = false, alpha } = this.request;
    const sampled = (share: number) => {
      const [first] = this.#rendering.keys();
      if (first === hash && progress.value) progress.value = { ...progress.value, sampled: share };
    };
    const { signal } = this.controller;
    const picture = { passes, width, height };
    const render = async () => {
      const pixels = await this.gpu?.pixels(picture, deep, signal, sampled);
      return pixels
        ? pool.encoded(picture, { deep, alpha }, pixels, signal)
        : pool.png(picture, { deep, alpha }, signal, sampled);
    };
    const png =
      this.#rendering.get(hash) ??
      render().finally(() => {
        this.rendered++;
        this.#rendering.delete(hash);
      });
    this.#rendering.set(hash, png);
    return png;
  }

  async #png(frame: number): Promise<Bytes> {
    const stored = await finished(this.stored.get(frame) ?? "");
    if (stored) return stored;
    const { passes, hash } = await this.#planned(frame);
    return this.#render(passes, hash);
  }

  async *#counted<Item, Result>(
    stage: Progress["stage"],
    items: Item[],
    task: (item: Item, index: number) => Promise<Result>,
  ) {
    const started = performance.now();
    const frames = items.length;
    const cancel = () => this.controller.abort();
    let done = 0;
    for await (const result of ahead(items, task)) {
      this.controller.signal.throwIfAborted();
      done++;
      const rate = ((stage === "Rendering" ? this.rendered : done) * 1000) / (performance.now() - started);
      progress.value = { stage, done, frames, rate, cancel };
      yield result;
    }
  }

  /** Stops when storage is full. The rest are then rendered as they are written. */
  async #renderAll(order: number[]): Promise<void> {
    const { width, height } = this.plan;
    await beginSet([this.film.id, width, height].join(), this.project.outline.peek().frames);
    const store = async (frame: number) => {
      const { passes, hash } = await this.#planned(frame);
      const isStored = (await isFinished(hash)) || (await keep(frame, hash, await this.#render(passes, hash)));
      return isStored && this.stored.set(frame, hash);
    };
    for await (const hadRoom of this.#counted("Rendering", order, store)) if (!hadRoom) break;
  }

  #name(frame: number): string {
    return `${(this.request.prefix ?? "frame").replace(/[\p{Cc}/\\:*?"<>|]/gu, "_")}${String(frame).padStart(5, "0")}.png`;
  }

  async #zip(): Promise<Blob> {
    await this.#renderAll(this.plan.order);
    const file = async (frame: number) => ({
      name: this.#name(frame),
      input: await this.#png(frame),
      lastModified: DATE,
    });
    return spool((out) => makeZip(this.#counted("Writing", this.#frames, file)).pipeTo(out));
  }

  async #gif(): Promise<Blob> {
    const { gif, order } = this.plan;
    const shown = new Map(this.plan.gif);
    await this.#renderAll(order.filter((frame) => shown.has(frame)));
    const piece = async ([frame, delay]: [number, number], index: number) => {
      const png = await this.#png(frame);
      return pool.run((remote) => remote.gif(png, delay, index === 0, index === gif.length - 1));
    };
    return spool(async (out) => {
      const writer = out.getWriter();
      for await (const bytes of this.#counted("Writing", gif, piece)) await writer.write(bytes);
      await writer.close();
    });
  }

  async #video(wanted: "video" | "mp4" | "webm"): Promise<[Blob, string]> {
    const { encodings, encode } = await import("./video");
    const { width, height, sounds, order } = this.plan;
    // Whatever would stop the encoding is found before the rendering.
    const encoding = (await encodings(this.plan)).find(({ container }) => wanted === "video" || wanted === container);
    if (!isSecureContext)
      throw new Error("a browser encodes video only on HTTPS or localhost; open Flyby there, or take a GIF or frames.");
    if (!encoding)
      throw new Error(
        `this browser cannot encode such a video at ${width} by ${height}; try a smaller size, a GIF or frames.`,
      );
    const sound = sounds.length > 0 ? await mixer(sounds, this.project.files.peek()) : undefined;
    await this.#renderAll(order);
    const planes = async (frame: number) => {
      const png = await this.#png(frame);
      return pool.run((remote) => remote.i420(png));
    };
    return [
      await spool((out) => encode(out, encoding, this.plan, this.#counted("Writing", this.#frames, planes), sound)),
      encoding.container,
    ];
  }

  async #sheet(): Promise<Blob> {
    const all = this.#frames;
    const count = Math.min(SHEET.frames, this.#frames.length);
    const tiles = [] as Bytes[];
    const chosen = Array.from(
      { length: count },
      (_, index) => all[Math.floor((index * (all.length - 1)) / Math.max(count - 1, 1))] ?? 0,
    );
    for await (const tile of this.#counted("Rendering", chosen, (frame) => this.#png(frame))) tiles.push(tile);
    return new Blob([await pool.run((remote) => remote.sheet(tiles))]);
  }

  /** The file and its name. */
  async run(): Promise<[Blob, string]> {
    const { format } = this.request;
    const [first = 0] = this.#frames;
    const title = this.film.title;
    if (format === "frames") return [await this.#zip(), "frames.zip"];
    if (format === "still") return [new Blob([await this.#png(first)]), this.#name(first)];
    if (format === "sheet") return [await this.#sheet(), `${title} contact sheet.png`];
    const [file, ending] = format === "gif" ? [await this.#gif(), format] : await this.#video(format);
    return [file, `${title}.${ending}`];
  }
}

export const running = signal<Job>();

const noteUnderWay = (request?: Request) =>
  remember("download", request ? JSON.stringify([name.peek(), request]) : "", "sessionStorage");

async function make(snapshot: Project, request: Request, controller: AbortController): Promise<void> {
  await project.settled();
  const { error, frames, tried } = outline.peek();
  if (error) throw new Error(`the script has a mistake; mend it first: ${error.full.split("\n")[0] ?? ""}`);
  const [first, last] = request.range ?? [0, frames - 1];
  const widest = request.format === "sheet" ? SHEET.width : (request.widest ?? 1 << 16);
  // Each version has a name of its own, so that one does not replace another.
  const values = (request.sets ?? []).map(([, value]) => value.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 20));
  const film = { id: openId(), title: [name.peek() || "film", ...values].join(" ") };
  await snapshot.open(project.files.peek(), tried);
  const plan = await snapshot.ask("plan", {
    size: request.size ?? "",
    widest,
    first,
    last,
    version: versionOf(request),
  });
  // It has a worker of its own, so that the viewer's frames do not come between its samples.
  const gpu = request.gpu
    ? new Gpu((id) => fetchAsset([snapshot], id), { takesAny: true, presents: false })
    : undefined;
  controller.signal.addEventListener("abort", () => gpu?.close());
  const job = (running.value = new Job(snapshot, film, request, plan, controller, gpu));
  const [file, called] = await job.run();
  controller.signal.throwIfAborted();
  save(file, called);
  const beside = request.subtitles === "beside" || request.subtitles === "both" ? plan.subtitles : [];
  for (const [ending, text] of beside) save(new Blob([text]), `${film.title}.${ending}`);
  const count = request.format === "sheet" ? Math.min(SHEET.frames, plan.order.length) : plan.order.length;
  say(
    "edit",
    `Downloaded ${called}, ${fileSize(file.size)}: ${counted(count, "frame")}, ${job.rendered} of them newly rendered.`,
  );
}

export async function download(request: Request): Promise<void> {
  if (progress.peek()) return;
  const controller = new AbortController();
  const snapshot = new Project();
  const [first, last] = request.range ?? [0, outline.peek().frames - 1];
  progress.value = { stage: "Rendering", done: 0, frames: last - first + 1, rate: 0, cancel: () => controller.abort() };
  playing.value = false;
  failure.value = undefined;
  snapshots.add(snapshot);
  noteUnderWay(request);
  try {
    await make(snapshot, request, controller);
  } catch (error) {
    if (controller.signal.aborted)
      say("note", "The download was cancelled. The frames that are done are kept for the next.");
    else say("error", (failure.value = `The download failed: ${describe(error)}`));
    // The viewer and the editor then show the mistake too.
    if (error instanceof FrameFailed && snapshot.files.peek() === project.files.peek()) seek(error.frame);
  } finally {
    controller.abort();
    noteUnderWay();
    snapshots.delete(snapshot);
    snapshot.close();
    progress.value = running.value = undefined;
  }
}

/** Goes on with a download that a reload of this tab cut short. */
export async function resumeDownload(): Promise<void> {
  const [film, request] = JSON.parse(recall("download", "sessionStorage") || "[]") as [string?, Request?];
  noteUnderWay();
  if (!request || film !== name.peek()) return;
  say("note", "The download goes on where it was.");
  await download(request);
}
