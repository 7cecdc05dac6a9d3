// The page's side of the project worker. It keeps the worker's journal and all that is typed, so a lost worker loses
// nothing.
import { batch, signal } from "@preact/signals";
import { type Remote, transfer } from "comlink";
import type { Answer, Request, Running, Tried } from "../../pkg/flyby";
import { type Change, type Contents, type Files, changed, isSame } from "./files";
import { Helper, Stopped, WorkerLost } from "./helper";
import { merged } from "./merging";
import { compiled } from "./module";
import { OutlineStore } from "./outline";
import type { ProjectApi, Refusal } from "./project.worker";
import { type FieldsOf, type RequestName, type ResponseTo, given } from "./requests";

const BUSY_MS = 250;
/** The check of a typed text starts after this long, so that the picture has the processor first. */
const CHECK_AFTER_MS = 120;

/** A text that runs in less time than this is worth waiting for in the render workers. */
const QUICK_MS = 100;

/** A write that the worker has not finished, and the version of the file that it was made from. */
interface Unsent {
  contents: Contents | undefined;
  base: Contents | undefined;
}

/** What a request carries besides its fields. */
interface Cargo {
  files?: Change[];
  /** This is called once the worker has taken the files. */
  taken?: () => void;
  feeds?: MessagePort[];
}

export interface WriteOptions {
  /** The write is part of the last step of the history. */
  merge?: boolean;
  /** The picture is shown before the other shots have been checked for mistakes. */
  isTyped?: boolean;
}

/** The files that have made a reader fail, by their hash, each with what it said. No worker reads them again. */
const refused = new Map<string, string>();

export class Project {
  #outline = new OutlineStore();
  readonly outline = this.#outline.live;
  /** With all that has been typed, even if it has not run yet, and without a gesture that is under way. */
  readonly files = signal<Files>(new Map());
  /** A script has been running for long enough to notice. */
  readonly busy = signal(false);
  /** Counts the typed texts that are sent and should be run at once. What is asked after that is about the new text. */
  readonly quickWrites = signal(0);

  /** Some text of the project has run without a mistake in the present worker. */
  hasRun = false;

  #helper?: Helper<ProjectApi>;
  #queue: Promise<unknown> = Promise.resolve();
  /** What the workers have asked the page to keep. Only they can read it. */
  #journal = new Map<string, Contents>();
  /** The files as the worker last told of them, or before that, as they were opened. */
  #known: Files = new Map();
  #unsent = new Map<string, Unsent>();
  /** What is pending, for the next worker. */
  #tried: Tried[] = [];
  #checkTimer?: ReturnType<typeof setTimeout>;
  #starting = false;
  #closed = false;
  /** The project's own text is what was stopped, so the next worker must not run it. */
  #unrunnable = false;
  #writing = false;
  #lastRunMs = 0;
  /** Counts writes, so that one that fails can tell whether a later one carries its text. */
  #writes = 0;

  /** With `adjustsEverywhere`, a value that is tried holds in every shot that has its symbol. */
  constructor(private readonly adjustsEverywhere = false) {}

  /** Replaces the project, and its history. */
  open(files: Files, tried: Tried[] = []): Promise<void> {
    this.#helper?.stop(new Stopped("Another film was opened."));
    this.#journal = new Map();
    this.#known = files;
    this.#unsent = new Map();
    this.#unrunnable = false;
    this.#tried = tried;
    batch(() => {
      this.files.value = files;
      this.#outline.clear();
    });
    return this.inTurn(() => this.#check(true));
  }

  /** Asks something at once, and once more if the worker is lost. A change should wait for its turn instead. */
  ask<Name extends RequestName>(name: Name, fields: FieldsOf<Name>): Promise<ResponseTo<Name>> {
    return this.#withWorker((worker) => this.#exchange(worker, name, fields));
  }

  /** Asks for passes, and has the worker send them to these ports too. It fails if the worker is lost. */
  feed<Name extends "passes" | "drag">(
    name: Name,
    fields: FieldsOf<Name>,
    feeds: MessagePort[],
  ): Promise<ResponseTo<Name>> {
    return this.#withWorker((worker) => this.#exchange(worker, name, fields, { feeds }));
  }

  prefetch(): void {
    this.#withWorker((worker) => worker.prefetchRest()).catch(() => undefined);
  }

  /** Makes a change, after those that were asked for earlier. */
  change<Name extends RequestName>(name: Name, fields: FieldsOf<Name>): Promise<ResponseTo<Name>> {
    return this.inTurn(() => this.ask(name, fields));
  }

  /** Runs a task when the changes that were asked for earlier are made, and holds back later ones until it ends. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    const unsent = this.#unsent;
    const done = this.#queue.then(() => {
      if (unsent !== this.#unsent) throw new Stopped("Another film was opened.");
      return task();
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** Resolves when all the changes that have been asked for are made and checked. */
  async settled(): Promise<void> {
    await this.#queue;
    if (this.outline.peek().checking) await this.inTurn(() => this.#check(true)).catch(() => undefined);
  }

  async #withWorker<T>(task: (worker: Remote<ProjectApi>) => Promise<T>): Promise<T> {
    const timer = setTimeout(() => (this.busy.value = true), BUSY_MS);
    try {
      return await this.#helperInUse()
        .ask(task)
        .catch((error: unknown) => {
          if (!(error instanceof WorkerLost) || error instanceof Stopped) throw error;
          return this.#helperInUse().ask(task);
        });
    } finally {
      clearTimeout(timer);
      this.busy.value = false;
    }
  }

  #helperInUse(): Helper<ProjectApi> {
    if (this.#closed) throw new Stopped("The project is closed.");
    if (!this.#helper || this.#helper.lost) {
      const worker = new Worker(new URL("./project.worker.ts", import.meta.url), { type: "module", name: "project" });
      worker.addEventListener("message", ({ data }: MessageEvent<Partial<Refusal>>) => {
        if (data.refused) refused.set(...data.refused);
      });
      this.#helper = new Helper<ProjectApi>(worker, (remote) => this.#start(remote));
    }
    return this.#helper;
  }

  async #start(worker: Remote<ProjectApi>): Promise<void> {
    this.#starting = true;
    this.hasRun = false;
    await worker.open(await compiled);
    const journal = [...this.#journal];
    const files = journal.length > 0 ? [] : [...this.#known];
    const opening = {
      journal: given(journal),
      files: given(files),
      run: this.#unrunnable ? "never" : "whole",
      tried: this.#tried,
      refused: [...refused],
      adjusts_everywhere: this.adjustsEverywhere,
    } satisfies FieldsOf<"start">["opening"];
    await this.#exchange(worker, "start", { opening }, { files: [...journal, ...files] });
    this.#starting = false;
  }

  async #exchange<Name extends RequestName>(
    worker: Remote<ProjectApi>,
    name: Name,
    fields: FieldsOf<Name>,
    { files = [], taken, feeds = [] }: Cargo = {},
  ): Promise<ResponseTo<Name>> {
    const helper = this.#helper;
    const shelved = files.flatMap(([, contents]) => (contents && "source" in contents ? [contents] : []));
    const answer = await worker.ask({ [name]: fields } as unknown as Request, shelved, transfer(feeds, feeds));
    // An answer may have been on its way when its worker was stopped.
    if (helper?.lost) throw new Stopped("Stopped.");
    if (answer.response) taken?.();
    this.#receive(answer, new Map(files));
    if (!answer.response) throw new Error(answer.error);
    return (answer.response as Record<string, unknown>)[name] as ResponseTo<Name>;
  }

  #receive({ journal, outline }: Answer, cargo: Map<string, Contents | undefined>): void {
    for (const [key, record] of journal) {
      const contents = record === "nothing" ? undefined : "bytes" in record ? record.bytes : cargo.get(record.given);
      if (contents) this.#journal.set(key, contents);
      else this.#journal.delete(key);
    }
    if (!outline) return;
    const { files, error, tried, previewing, checking } = { ...this.outline.peek(), ...outline };
    this.hasRun ||= !error;
    if (this.hasRun && !previewing) this.#tried = tried;
    this.#known = changed(
      new Map(),
      files.map(([path, key]) => [path, this.#journal.get(key)]),
    );
    // What was typed while a command changed the same file goes on top of that change.
    for (const [path, { contents, base }] of this.#unsent) {
      const now = this.#known.get(path);
      this.#unsent.set(path, { contents: merged(base, contents, now).contents, base: now });
    }
    batch(() => {
      this.#publish();
      this.#outline.apply(outline);
    });
    clearTimeout(this.#checkTimer);
    if (checking) this.#checkTimer = setTimeout(() => void this.#checkInSlices(), CHECK_AFTER_MS);
  }

  /** Other requests get in between the slices, and an edit starts the check again. */
  async #checkInSlices(): Promise<void> {
    const { revision } = this.outline.peek();
    const isWanted = () => this.outline.peek().checking && this.outline.peek().revision === revision;
    try {
      while (isWanted()) await this.#check(false);
    } catch {
      // The worker was stopped, and its successor checks the whole film as it starts.
    }
  }

  async #check(toEnd: boolean): Promise<void> {
    try {
      await this.ask("check", { to_end: toEnd });
    } catch (error) {
      if (!(error instanceof WorkerLost) || error instanceof Stopped || !this.outline.peek().checking) throw error;
      this.#unrunnable = true;
      await this.ask("check", { to_end: toEnd });
    }
  }

  #unsentChanges(): Change[] {
    return [...this.#unsent].map(([path, { contents }]) => [path, contents]);
  }

  #publish(): void {
    const files = changed(this.#known, this.#unsentChanges());
    if (!isSame(files, this.files.peek())) this.files.value = files;
  }

  isUnsent(path: string): boolean {
    return this.#unsent.has(path);
  }

  /** Whether an undo or a redo could change a file. */
  hasHistory(path: string): boolean {
    return this.isUnsent(path) || this.outline.peek().edited.includes(path);
  }

  /** Adds, replaces or removes files, as one step of the history. */
  async write(changes: Change[], { merge = false, isTyped = false }: WriteOptions = {}): Promise<void> {
    const unsent = this.#unsent;
    for (const [path, contents] of changes) {
      unsent.set(path, { contents, base: unsent.has(path) ? unsent.get(path)?.base : this.files.peek().get(path) });
    }
    this.#publish();
    // Nobody wants the result of a text that has been typed over.
    if (this.#writing && this.busy.peek()) this.#helper?.stop(new Stopped("The text has changed."));

    const turn = ++this.#writes;
    try {
      await this.inTurn(() => this.#sendUnsent(merge, isTyped ? "quickly" : "whole"));
    } catch (error) {
      if (unsent !== this.#unsent || turn !== this.#writes) return;
      if (!(error instanceof WorkerLost)) {
        for (const [path] of changes) unsent.delete(path);
        this.#publish();
        throw error;
      }
      await this.inTurn(() => this.#sendUnsent(merge, "never"));
    }
  }

  #sendUnsent(merge: boolean, run: Running): Promise<void> {
    return this.#withWorker(async (worker) => {
      const files = this.#unsentChanges();
      if (files.length === 0) return;
      const taken = () => {
        for (const [path, base] of files) {
          const contents = this.#unsent.get(path)?.contents;
          if (contents === base) this.#unsent.delete(path);
          else this.#unsent.set(path, { contents, base });
        }
        this.#unrunnable = run === "never";
      };
      this.#writing = true;
      const started = performance.now();
      const done = this.#exchange(worker, "write", { changes: given(files), merge, run }, { files, taken });
      if (run === "quickly" && this.#lastRunMs < QUICK_MS) this.quickWrites.value++;
      this.#lastRunMs = Infinity;
      await done;
      this.#lastRunMs = performance.now() - started;
    }).finally(() => (this.#writing = false));
  }

  /** Changes files as if they had always been so. It is no edit of the user's, and no undo takes it back. */
  async settle(files: Change[]): Promise<void> {
    await this.inTurn(() =>
      this.#withWorker((worker) => this.#exchange(worker, "settle", { changes: given(files) }, { files })),
    );
  }

  close(): void {
    this.#closed = true;
    this.#helper?.stop(new Stopped("The project is closed."));
  }

  /** Abandons whatever is running. The project goes on from its last finished edit, and keeps what has been typed. */
  interrupt(): void {
    this.#unrunnable ||= this.#starting;
    this.#helper?.stop(new Stopped("Stopped."));
    this.inTurn(() => this.#check(true)).catch(() => undefined);
  }
}
