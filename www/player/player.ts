// The studio's engine without its panels. api.d.ts describes it.
import { signal } from "@preact/signals";
import type { Outcome, Widget } from "../../pkg/flyby";
import { fetchAsset } from "../engine/assets";
import { ENTRY, type Files, encode } from "../engine/files";
import { latestOnly } from "../engine/latest";
import { Painters, putStrips } from "../engine/painters";
import { Pool } from "../engine/pool";
import { Project } from "../engine/project";
import { type Decoded, decoded } from "../sound/mixing";
import { Output } from "../sound/output";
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
  renderer: "gpu" | "cpu" = "cpu";
  readonly #painters: Painters;
  readonly #output = new Output();
  readonly #changes = signal(0);
  #sounds: Decoded[] = [];
  #muted = false;
  #removePanel?: () => void;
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
    const asset = (id: string) => fetchAsset([project], id);
    this.#painters = new Painters(new Pool(Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS), asset), asset);
    this.#painters.choose(options.renderer ?? "auto");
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

  get muted(): boolean {
    return this.#muted;
  }

  set muted(muted: boolean) {
    this.#muted = muted;
    this.#output.hush();
    this.#changed();
  }

  #changed(): void {
    this.#changes.value = this.#changes.peek() + 1;
  }

  async decodeSounds(): Promise<void> {
    const { sounds } = this.project.outline.peek();
    const plain = this.#sounds.map((sound) => ({ ...sound, recording: undefined }));
    if (JSON.stringify(plain) === JSON.stringify(sounds)) return;
    // A film whose sound cannot be decoded still has its pictures.
    this.#sounds = await decoded(sounds, this.project.files.peek()).catch((error: unknown) => {
      this.#report(error);
      return [];
    });
  }

  #report(error: unknown): void {
    (this.options.onError ?? reportError)(error as Error);
  }

  async showControls(parts: true | "transport" | "film"): Promise<void> {
    const { showPanel } = await import("./Panel");
    const operate = async ({ index, label }: Widget, input?: number | string) => {
      const number = typeof input === "number" ? input : undefined;
      const color = typeof input === "string" ? input : undefined;
      const change = (playhead: number) => this.project.change("operate", { index, label, number, color, playhead });
      await this.#carryOut(change).catch((error: unknown) => this.#report(error));
    };
    const widgets = async () => (await this.project.ask("board", { playhead: this.frame })).film;
    const source = { player: this, changes: this.#changes, hasSound: () => this.#sounds.length > 0, widgets, operate };
    this.#removePanel = showPanel(this.canvas, source, { transport: parts !== "film", film: parts !== "transport" });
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
    const strips = await this.#painters.shared({ passes: await this.project.ask("passes", { frame }), width, height });
    if (!signal?.aborted) {
      this.frame = frame;
      this.renderer = strips[0]?.isFromCard ? "gpu" : "cpu";
      putStrips(this.canvas, strips);
      this.#changed();
      this.options.onFrame?.(frame);
    }
    for (const strip of strips) this.#painters.recycle(strip);
  }

  /** Keeps to the clock, and leaves out the frames that there is no time for. */
  async #run(rewinds: boolean, signal: AbortSignal): Promise<void> {
    await this.#sought?.shown;
    const from = rewinds && this.frame === this.frames - 1 ? 0 : this.frame;
    const started = performance.now();
    while (!signal.aborted) {
      const elapsed = ((performance.now() - started) * this.fps) / 1000;
      const due = from + Math.floor(elapsed);
      const isOver = this.options.loop === false && due >= this.frames;
      this.#output.accompany(this.#muted || isOver ? [] : this.#sounds, ((from + elapsed) % this.frames) / this.fps);
      const frame = this.options.loop === false ? Math.min(due, this.frames - 1) : due % this.frames;
      if (frame !== this.frame) await this.#show([frame, signal]);
      else if (this.options.loop === false && frame === this.frames - 1) this.#stop();
      else await new Promise(requestAnimationFrame);
    }
  }

  #start(rewinds: boolean): void {
    this.#stop();
    const { signal: aborting } = (this.#playback = new AbortController());
    this.#run(rewinds, aborting).catch((error: unknown) => {
      if (aborting.aborted) return;
      this.#stop();
      this.#report(error);
    });
    this.#changed();
  }

  #stop(): void {
    this.#playback?.abort();
    this.#playback = undefined;
    this.#output.hush();
    this.#changed();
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

  command(entry: string): Promise<string> {
    return this.#carryOut((playhead) => this.project.change("command", { entry, playhead }));
  }

  /** Changes the film at the frame that is shown, and gives what that prints. */
  async #carryOut(change: (playhead: number) => Promise<Outcome>): Promise<string> {
    const { output, shown } = await this.#enqueue(async () => {
      const frame = this.#sought?.frame ?? this.frame;
      const outcome = await change(frame);
      if (outcome.kind === "unfinished") throw new Error("The entry ends inside a block or a parenthesis; close it.");
      if (outcome.kind === "failed") throw new Error(outcome.problem.full);
      if (outcome.renderer) this.#painters.choose(outcome.renderer);
      await this.decodeSounds();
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
    this.#removePanel?.();
    this.#output.close();
    this.#painters.close();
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
    player.muted = options.muted ?? false;
    await Promise.all([player.seek(0), player.decodeSounds()]);
    if (options.controls) await player.showControls(options.controls);
  } catch (error) {
    player.close();
    throw error;
  }
  if (options.autoplay !== false) player.play();
  return player;
};
