// The page's side of the project worker. It keeps every file and the history of them, so a lost worker loses nothing.
import { batch, signal } from "@preact/signals";
import type { Remote } from "comlink";
import type { Outline, Studio } from "../../pkg/flyby";
import { Helper, Stopped, WorkerLost } from "./helper";
import { compiled } from "./module";
import type { ProjectApi } from "./project.worker";

const BUSY_MS = 250;

export const ENTRY = "film.fly";
/** Neither the map nor its arrays are ever changed, so a file that is the same array is the same file. */
export type Files = ReadonlyMap<string, Uint8Array>;
type Task<T> = (studio: Remote<Studio>) => Promise<T>;

export const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

export const NO_FILM: Outline = {
  width: 1920,
  height: 1080,
  fps: 24,
  frames: 1,
  playback: [0, 0],
  debugging: undefined,
  output: "",
  shots: [],
  sequences: [],
  sounds: [],
  overlays: [],
  scripts: [],
  others: [],
  history: [0, 0],
  can_redo: false,
  previewing: false,
  pending: false,
  line_test: false,
  error: undefined,
  warnings: [],
};

export class Project {
  readonly outline = signal(NO_FILM);
  /** With all that has been typed, even if it has not run yet, and without a gesture that is under way. */
  readonly files = signal<Files>(new Map());
  /** A script has been running for long enough to notice. */
  readonly busy = signal(false);

  /** Some text of the project has run without a mistake in the present worker. */
  hasRun = false;

  #helper?: Helper<ProjectApi>;
  #studio?: Remote<Studio>;
  #queue: Promise<unknown> = Promise.resolve();
  /** A copy of the worker's history: its steps, the present one, and how many it has forgotten. */
  #steps: Files[] = [];
  #at = 0;
  #dropped = 0;
  /** Writes that the worker has not finished; `undefined` removes the file. */
  #unsent = new Map<string, Uint8Array | undefined>();
  /** The text or the hash by which the outline knows each file. */
  #marks = new WeakMap<Uint8Array, string>();
  #starting = false;
  /** The project's own text is what was stopped, so the next worker must not run it. */
  #unrunnable = false;
  #writing = false;

  /** Replaces the project, and its history. */
  open(files: Files): Promise<void> {
    this.#helper?.stop(new Stopped("Another film was opened."));
    [this.#steps, this.#at, this.#unrunnable] = [[files], 0, false];
    this.#unsent = new Map();
    this.files.value = files;
    return this.refresh();
  }

  async #start(remote: Remote<ProjectApi>): Promise<void> {
    [this.#starting, this.hasRun] = [true, false];
    const studio = await remote.open(await compiled);
    const steps: Files[] = [];
    let [held, at]: [Files, number] = [new Map(), 0];
    for (const [index, step] of this.#steps.entries()) {
      for (const path of new Set([...held.keys(), ...step.keys()])) {
        if (held.get(path) !== step.get(path)) await studio.put(path, step.get(path));
      }
      const place = await studio.remember(false);
      [steps[place], held, at] = [step, step, index === this.#at ? place : at];
    }
    await studio.recall(at);
    await (this.#unrunnable ? studio.mark_stopped() : studio.run());
    [this.#studio, this.#steps, this.#at, this.#dropped, this.#starting] = [studio, steps, at, 0, false];
  }

  #askOnce<T>(question: Task<T>): Promise<T> {
    if (!this.#helper || this.#helper.lost) {
      const worker = new Worker(new URL("./project.worker.ts", import.meta.url), { type: "module", name: "project" });
      this.#helper = new Helper<ProjectApi>(worker, (remote) => this.#start(remote));
    }
    return this.#helper.ask(() => question(this.#studio as Remote<Studio>));
  }

  /** Asks something that changes nothing, once more if the worker is lost. */
  async ask<T>(question: Task<T>): Promise<T> {
    const timer = setTimeout(() => (this.busy.value = true), BUSY_MS);
    try {
      return await this.#askOnce(question).catch((error: unknown) => {
        if (!(error instanceof WorkerLost) || error instanceof Stopped) throw error;
        return this.#askOnce(question);
      });
    } finally {
      clearTimeout(timer);
      this.busy.value = false;
    }
  }

  /** Makes a change, after those asked for earlier, and shows its result unless `changed` says that there is none. */
  change<T>(task: Task<T>, changed: (result: T) => boolean = () => true): Promise<T> {
    const unsent = this.#unsent;
    const done = this.#queue.then(() => {
      if (unsent !== this.#unsent) throw new Stopped("Another film was opened.");
      return this.ask(async (studio) => {
        const result = await task(studio);
        if (changed(result)) await this.#look(studio);
        return result;
      });
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  refresh(): Promise<void> {
    return this.change(() => Promise.resolve());
  }

  async #look(studio: Remote<Studio>): Promise<void> {
    const outline = await studio.outline();
    this.hasRun ||= !outline.error;
    if (!outline.previewing) {
      const [before, files] = [this.files.peek(), new Map<string, Uint8Array>()];
      const scripts = outline.scripts.map(({ path, text }) => [path, text] as const);
      for (const [path, mark] of [...scripts, ...outline.others]) {
        const known = before.get(path);
        // An array that has no mark yet is one that the worker has just been given.
        const isKnown = known && !this.#unsent.has(path) && (this.#marks.get(known) ?? mark) === mark;
        const bytes = isKnown ? known : await studio.file(path);
        this.#marks.set(bytes, mark);
        files.set(path, bytes);
      }
      const [dropped, at] = outline.history;
      this.#steps.splice(0, dropped - this.#dropped);
      [this.#dropped, this.#at] = [dropped, at - dropped];
      while (this.#steps.length <= this.#at) this.#steps.push(files);
      this.#steps[this.#at] = files;
      if (!outline.can_redo) this.#steps.length = this.#at + 1;
    }
    batch(() => {
      this.#publish();
      this.outline.value = outline;
    });
  }

  #publish(): void {
    const [files, before] = [new Map(this.#steps[this.#at]), this.files.peek()];
    for (const [path, bytes] of this.#unsent) {
      if (bytes) files.set(path, bytes);
      else files.delete(path);
    }
    const same = files.size === before.size && [...files].every(([path, bytes]) => before.get(path) === bytes);
    if (!same) this.files.value = files;
  }

  isUnsent(path: string): boolean {
    return this.#unsent.has(path);
  }

  /** Adds, replaces or removes files as one step of the history; or with `merge`, as part of the last step. */
  async write(changes: Iterable<[string, Uint8Array | undefined]>, merge = false): Promise<void> {
    const unsent = this.#unsent;
    for (const [path, bytes] of changes) unsent.set(path, bytes);
    this.#publish();
    // Nobody wants the result of a text that has been typed over.
    if (this.#writing && this.busy.peek()) this.#helper?.stop(new Stopped("The text has changed."));

    const send = (run: boolean) => async (studio: Remote<Studio>) => {
      const sent = new Map(unsent);
      if (sent.size === 0) return false;
      for (const [path, bytes] of sent) await studio.put(path, bytes);
      await studio.remember(merge);
      this.#writing = true;
      await (run ? studio.run() : studio.mark_stopped());
      for (const [path, bytes] of sent) if (unsent.get(path) === bytes) unsent.delete(path);
      this.#unrunnable = !run;
      return true;
    };
    const mine = new Map(unsent);
    try {
      await this.change(send(true), Boolean);
    } catch (error) {
      if (unsent !== this.#unsent || [...mine].some(([path, bytes]) => unsent.get(path) !== bytes)) return;
      if (error instanceof WorkerLost) await this.change(send(false), Boolean);
      else {
        for (const path of mine.keys()) unsent.delete(path);
        await this.change((studio) => studio.recall(this.#at));
        throw error;
      }
    } finally {
      this.#writing = false;
    }
  }

  close(): void {
    this.#helper?.stop(new Stopped("The project is closed."));
  }

  /** Abandons whatever is running. The project goes on from its last finished edit, and keeps what has been typed. */
  interrupt(): void {
    this.#unrunnable ||= this.#starting;
    this.#helper?.stop(new Stopped("Stopped."));
    this.refresh().catch(() => undefined);
  }
}
