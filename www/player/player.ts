// The studio's engine without its panels. api.d.ts describes it.
import { fetchAsset } from "../engine/assets";
import { ENTRY, type Files, encode } from "../engine/files";
import { latestOnly } from "../engine/latest";
import { Pool, type Strip } from "../engine/pool";
import { Project } from "../engine/project";
import type * as Api from "./api";

const MOST_WORKERS = 4;

async function filesOf(film: Api.Film, project: Project): Promise<Files> {
  if (film instanceof Blob) return filesOf(await film.arrayBuffer(), project);
  if (typeof film === "string" && /^\S+\.(fly|flyby)$/.test(film))
    throw new Error(`"${film}" is the name of a film; fetch it, and pass its contents.`);
  if (film instanceof ArrayBuffer || film instanceof Uint8Array)
    return new Map(await project.ask("unpack", { bytes: new Uint8Array(film) }));
  const entries = Object.entries(typeof film === "string" ? { [ENTRY]: film } : film);
  return new Map(entries.map(([path, contents]) => [path, typeof contents === "string" ? encode(contents) : contents]));
}

class Player implements Api.Player {
  frame = 0;
  readonly #pool: Pool;
  #playback?: AbortController;
  /** The last seek, until its frame is on the canvas. */
  #sought?: { frame: number; shown: Promise<void> };
  /** The commands that are under way, and the calls that wait behind them. */
  #queue?: Promise<unknown>;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly project: Project,
    private readonly options: Api.PlayerOptions,
  ) {
    this.#pool = new Pool(Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS), (id) =>
      fetchAsset([project], id),
    );
  }

  get frames(): number {
    return this.project.outline.peek().frames;
  }

  get fps(): number {
    return this.project.outline.peek().fps;
  }

  get playing(): boolean {
    return this.#playback !== undefined;
  }

  /** One picture at a time, so that a late one never covers a newer. */
  readonly #show = latestOnly(([frame, signal]: [number, AbortSignal?]) => this.#render(frame, signal));

  async #render(frame: number, signal?: AbortSignal): Promise<void> {
    const film = this.project.outline.peek();
    // A canvas that CSS does not size would otherwise grow with each picture.
    const wanted =
      this.canvas.clientWidth === this.canvas.width ? this.canvas.width : this.canvas.clientWidth * devicePixelRatio;
    const width = Math.min(film.width, Math.round(wanted) || this.canvas.width || film.width);
    const height = Math.max(1, Math.round((film.height * width) / film.width));
    const strips = await this.#pool.shared({ passes: await this.project.ask("passes", { frame }), width, height });
    if (!signal?.aborted) {
      this.frame = frame;
      this.#paint(strips, width, height);
      this.options.onFrame?.(frame);
    }
    for (const strip of strips) this.#pool.recycle(strip);
  }

  #paint(strips: Strip[], width: number, height: number): void {
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    for (const { image, top } of strips) this.canvas.getContext("2d")?.putImageData(image, 0, top);
  }

  /** Keeps to the clock, and leaves out the frames that there is no time for. */
  async #run(rewinds: boolean, signal: AbortSignal): Promise<void> {
    await this.#sought?.shown;
    const from = rewinds && this.frame === this.frames - 1 ? 0 : this.frame;
    const started = performance.now();
    while (!signal.aborted) {
      const due = from + Math.floor(((performance.now() - started) * this.fps) / 1000);
      const frame = this.options.loop === false ? Math.min(due, this.frames - 1) : due % this.frames;
      if (frame !== this.frame) await this.#show([frame, signal]);
      else if (this.options.loop === false && frame === this.frames - 1) this.#stop();
      else await new Promise(requestAnimationFrame);
    }
  }

  #start(rewinds: boolean): void {
    this.#stop();
    const { signal } = (this.#playback = new AbortController());
    this.#run(rewinds, signal).catch((error: unknown) => {
      if (signal.aborted) return;
      this.#stop();
      (this.options.onError ?? reportError)(error as Error);
    });
  }

  #stop(): void {
    this.#playback?.abort();
    this.#playback = undefined;
  }

  #goTo(wanted: number): Promise<void> {
    const frame = Math.max(0, Math.min(Math.round(wanted) || 0, this.frames - 1));
    const shown = this.#show([frame]).finally(() => this.#sought?.shown === shown && (this.#sought = undefined));
    this.#sought = { frame, shown };
    if (this.playing) this.#start(false);
    return shown;
  }

  /** Makes later calls wait until this is done. */
  #enqueue<T>(task: () => T | Promise<T>): Promise<T> {
    const done = this.#queue ? this.#queue.then(task) : Promise.resolve(task());
    const queue = done.catch(() => undefined).finally(() => this.#queue === queue && (this.#queue = undefined));
    this.#queue = queue;
    return done;
  }

  /** Acts at once, unless a command is under way. */
  #inTurn(act: () => void): void {
    if (this.#queue) void this.#enqueue(act);
    else act();
  }

  play(): void {
    this.#inTurn(() => this.#start(true));
  }

  pause(): void {
    this.#inTurn(() => this.#stop());
  }

  seek(frame: number): Promise<void> {
    return new Promise((shown) => this.#inTurn(() => shown(this.#goTo(frame))));
  }

  async command(entry: string): Promise<string> {
    const { output, shown } = await this.#enqueue(async () => {
      const frame = this.#sought?.frame ?? this.frame;
      const outcome = await this.project.change("command", { entry, playhead: frame });
      if (outcome.kind === "unfinished") throw new Error("The entry ends inside a block or a parenthesis; close it.");
      if (outcome.kind === "failed") throw new Error(outcome.problem.full);
      if (outcome.playing === false) this.#stop();
      const shown = outcome.playhead !== frame || !this.playing ? this.#goTo(outcome.playhead) : undefined;
      if (outcome.playing === true) this.#start(true);
      return { output: outcome.output.join(""), shown };
    });
    await shown;
    return output;
  }

  close(): void {
    this.#stop();
    this.#pool.close();
    this.project.close();
  }
}

export const createPlayer: typeof Api.createPlayer = async (canvas, film, options = {}) => {
  const project = new Project(true);
  const player = new Player(canvas, project, options);
  try {
    await project.open(await filesOf(film, project));
    const { error } = project.outline.peek();
    if (error) throw new Error(error.full);
    await player.seek(0);
  } catch (error) {
    player.close();
    throw error;
  }
  if (options.autoplay !== false) player.play();
  return player;
};
