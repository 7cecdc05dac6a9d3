// The page's side of the project worker. It keeps every file and the history of them, so a lost worker loses nothing.
import { batch, signal } from "@preact/signals";
import type { Remote } from "comlink";
import type { Outline, Studio, Tried } from "../../pkg/flyby";
import { type Change, type Contents, type Files, type Shelved, changed, changesBetween, isSame } from "./files";
import { Helper, Stopped, WorkerLost } from "./helper";
import { merged } from "./merging";
import { compiled } from "./module";
import type { ProjectApi, Refusal } from "./project.worker";

const BUSY_MS = 250;

type Task<T> = (studio: Remote<Studio>, worker: Remote<ProjectApi>) => Promise<T>;

/** A write that the worker has not finished, and the version of the file that it was made from. */
interface Unsent {
  contents: Contents | undefined;
  base: Contents | undefined;
}

/** The files that have made a reader fail, by their hash, each with what it said. No worker reads them again. */
const refused = new Map<string, string>();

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
  has_later: false,
  can_redo: false,
  previewing: false,
  pending: false,
  tried: [],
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
  #unsent = new Map<string, Unsent>();
  /** The text or the hash by which the outline knows each file that is held, and each other by its id. */
  #marks = new WeakMap<Contents, string>();
  #shelf = new Map<string, Shelved>();
  /** What is pending, for the next worker. */
  #tried: Tried[] = [];
  #starting = false;
  #closed = false;
  /** The project's own text is what was stopped, so the next worker must not run it. */
  #unrunnable = false;
  #writing = false;
  /** Counts writes, so that one that fails can tell whether a later one carries its text. */
  #writes = 0;

  /** With `adjustsEverywhere`, a value that is tried holds in every shot that has its symbol. */
  constructor(private readonly adjustsEverywhere = false) {}

  /** Replaces the project, and its history. */
  open(files: Files, tried: Tried[] = []): Promise<void> {
    this.#helper?.stop(new Stopped("Another film was opened."));
    [this.#steps, this.#at, this.#unrunnable] = [[files], 0, false];
    this.#unsent = new Map();
    this.#shelf = new Map();
    this.#tried = tried;
    batch(() => {
      this.files.value = files;
      this.outline.value = NO_FILM;
    });
    return this.refresh();
  }

  #put(worker: Remote<ProjectApi>, changes: Change[], throughout = false): Promise<void> {
    for (const [, contents] of changes) if (contents && "source" in contents) this.#shelf.set(contents.id, contents);
    return worker.put(changes, throughout);
  }

  async #start(worker: Remote<ProjectApi>): Promise<void> {
    [this.#starting, this.hasRun] = [true, false];
    const studio = await worker.open(await compiled);
    for (const [id, cause] of refused) await studio.refuse(id, cause);
    if (this.adjustsEverywhere) await studio.adjust_everywhere();
    const steps: Files[] = [];
    let [held, at]: [Files, number] = [new Map(), 0];
    for (const [index, step] of this.#steps.entries()) {
      await this.#put(worker, changesBetween(held, step));
      const place = await studio.remember(false);
      [steps[place], held, at] = [step, step, index === this.#at ? place : at];
    }
    await studio.recall(at);
    await (this.#unrunnable ? studio.mark_stopped() : studio.run());
    for (const { frame, name, value } of this.#tried) await studio.try_value(frame, name, value);
    [this.#studio, this.#steps, this.#at, this.#dropped, this.#starting] = [studio, steps, at, 0, false];
  }

  #askOnce<T>(question: Task<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new Stopped("The project is closed."));
    if (!this.#helper || this.#helper.lost) {
      const worker = new Worker(new URL("./project.worker.ts", import.meta.url), { type: "module", name: "project" });
      worker.addEventListener("message", ({ data }: MessageEvent<Partial<Refusal>>) => {
        if (data.refused) refused.set(...data.refused);
      });
      this.#helper = new Helper<ProjectApi>(worker, (remote) => this.#start(remote));
    }
    return this.#helper.ask((worker) => question(this.#studio as Remote<Studio>, worker));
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

  /** Makes a change, after those asked for earlier, and shows its result unless `hasChanged` says that there is none. */
  change<T>(task: Task<T>, hasChanged: (result: T) => boolean = () => true): Promise<T> {
    const unsent = this.#unsent;
    const done = this.#queue.then(() => {
      if (unsent !== this.#unsent) throw new Stopped("Another film was opened.");
      return this.ask(async (studio, worker) => {
        const result = await task(studio, worker);
        if (hasChanged(result)) await this.#look(studio);
        return result;
      });
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  refresh(): Promise<void> {
    return this.change(() => Promise.resolve());
  }

  /** Resolves when all the changes that have been asked for are made. */
  async settled(): Promise<void> {
    await this.#queue;
  }

  async #look(studio: Remote<Studio>): Promise<void> {
    const outline = await studio.outline();
    this.hasRun ||= !outline.error;
    if (!outline.previewing) {
      const before = this.files.peek();
      const files = new Map<string, Contents>();
      const scripts = outline.scripts.map(({ path, text }) => [path, text] as const);
      for (const [path, mark] of [...scripts, ...outline.others]) {
        const known = this.#unsent.has(path) ? undefined : before.get(path);
        // An array that has no mark yet is one that the worker has just been given.
        const isKnown = known instanceof Uint8Array && (this.#marks.get(known) ?? mark) === mark;
        const contents = this.#shelf.get(mark) ?? (isKnown ? known : await studio.file(path));
        this.#marks.set(contents, mark);
        files.set(path, contents);
      }
      const [dropped, at] = outline.history;
      this.#steps.splice(0, dropped - this.#dropped);
      [this.#dropped, this.#at] = [dropped, at - dropped];
      while (this.#steps.length <= this.#at) this.#steps.push(files);
      this.#steps[this.#at] = files;
      if (!outline.has_later) this.#steps.length = this.#at + 1;
      if (this.hasRun) this.#tried = outline.tried;
      // What was typed while a command changed the same file goes on top of that change.
      for (const [path, { contents, base }] of this.#unsent) {
        const now = files.get(path);
        this.#unsent.set(path, { contents: merged(base, contents, now).contents, base: now });
      }
    }
    batch(() => {
      this.#publish();
      this.outline.value = outline;
    });
  }

  #unsentChanges(): Change[] {
    return [...this.#unsent].map(([path, { contents }]) => [path, contents]);
  }

  #publish(): void {
    const files = changed(this.#steps[this.#at] ?? new Map(), this.#unsentChanges());
    if (!isSame(files, this.files.peek())) this.files.value = files;
  }

  isUnsent(path: string): boolean {
    return this.#unsent.has(path);
  }

  /** Whether an undo or a redo could change a file. */
  hasHistory(path: string): boolean {
    const present = this.files.peek().get(path);
    return this.#steps.some((step) => step.get(path) !== present);
  }

  /** Adds, replaces or removes files as one step of the history; or with `merge`, as part of the last step. */
  async write(changes: Change[], merge = false): Promise<void> {
    const unsent = this.#unsent;
    for (const [path, contents] of changes) {
      unsent.set(path, { contents, base: unsent.has(path) ? unsent.get(path)?.base : this.files.peek().get(path) });
    }
    this.#publish();
    // Nobody wants the result of a text that has been typed over.
    if (this.#writing && this.busy.peek()) this.#helper?.stop(new Stopped("The text has changed."));

    const send =
      (run: boolean): Task<boolean> =>
      async (studio, worker) => {
        const sent = this.#unsentChanges();
        if (sent.length === 0) return false;
        await this.#put(worker, sent);
        await studio.remember(merge);
        this.#writing = true;
        await (run ? studio.run() : studio.mark_stopped());
        for (const [path, base] of sent) {
          const contents = unsent.get(path)?.contents;
          if (contents === base) unsent.delete(path);
          else unsent.set(path, { contents, base });
        }
        this.#unrunnable = !run;
        return true;
      };
    const turn = ++this.#writes;
    try {
      await this.change(send(true), Boolean);
    } catch (error) {
      if (unsent !== this.#unsent || turn !== this.#writes) return;
      if (error instanceof WorkerLost) await this.change(send(false), Boolean);
      else {
        for (const [path] of changes) unsent.delete(path);
        await this.change((studio) => studio.recall(this.#at));
        throw error;
      }
    } finally {
      this.#writing = false;
    }
  }

  /** Changes files as if they had always been so. It is no edit of the user's, and no undo takes it back. */
  settle(changes: Change[]): Promise<void> {
    return this.change(async (studio, worker) => {
      await this.#put(worker, changes, true);
      this.#steps = this.#steps.map((step) => changed(step, changes));
      this.#publish();
      await studio.run();
    });
  }

  /** Makes these the values that are pending. */
  retry(tried: Tried[]): Promise<void> {
    return this.change(async (studio) => {
      await studio.command("revert", 0);
      for (const { frame, name, value } of tried) await studio.try_value(frame, name, value);
    });
  }

  close(): void {
    this.#closed = true;
    this.#helper?.stop(new Stopped("The project is closed."));
  }

  /** Abandons whatever is running. The project goes on from its last finished edit, and keeps what has been typed. */
  interrupt(): void {
    this.#unrunnable ||= this.#starting;
    this.#helper?.stop(new Stopped("Stopped."));
    this.refresh().catch(() => undefined);
  }
}
