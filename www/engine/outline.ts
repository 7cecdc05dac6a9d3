// The outline of a project, with a signal for each field, so that a reader hears only of what it reads.
import { type Signal, batch, signal } from "@preact/signals";
import type { Outline, OutlineUpdate } from "../../pkg/flyby";

const NO_FILM: Outline = {
  revision: 0,
  width: 1920,
  height: 1080,
  fps: 24,
  frames: 1,
  playback: [0, 0],
  debugging: undefined,
  output: "",
  sounds: [],
  others: [],
  settings: [],
  has_subtitles: false,
  files: [],
  edited: [],
  step: 0,
  can_undo: false,
  can_redo: false,
  previewing: false,
  checking: false,
  pending: false,
  tried: [],
  line_test: false,
  error: undefined,
  warnings: [],
  shots: [],
  overlays: [],
  sequences: [],
  scripts: [],
};

/** An update leaves a gap for each item of these lists that has not changed. */
const LISTS = ["shots", "overlays", "sequences", "scripts"] as const;

/** Reading a field subscribes to it alone. `revision` is 0 until there is a film, and grows with each change to it. */
export type LiveOutline = Readonly<Outline> & {
  /** All the fields, without subscribing to any. */
  peek(): Readonly<Outline>;
};

export class OutlineStore {
  readonly live: LiveOutline;
  #present = NO_FILM;
  #signals = new Map<keyof Outline, Signal<unknown>>();

  constructor() {
    const live = { peek: () => this.#present };
    for (const field of Object.keys(NO_FILM) as (keyof Outline)[]) {
      const own = signal<unknown>(NO_FILM[field]);
      this.#signals.set(field, own);
      Object.defineProperty(live, field, { get: () => own.value });
    }
    this.live = live as LiveOutline;
  }

  clear(): void {
    this.#show(NO_FILM);
  }

  apply(update: OutlineUpdate): void {
    const old = this.#present;
    const lists = LISTS.map((list) => [
      list,
      update[list]?.map((item, index) => item ?? old[list][index]) ?? old[list],
    ]);
    // Each worker counts from the start, so its own numbers could repeat.
    const revision = old.revision + Number("revision" in update);
    this.#show({ ...old, ...update, ...Object.fromEntries(lists), revision } as Outline);
  }

  #show(outline: Outline): void {
    this.#present = outline;
    batch(() => {
      for (const [field, own] of this.#signals) own.value = outline[field];
    });
  }
}
