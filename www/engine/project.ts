// The page's side of the project worker. It keeps a copy of every file, so a lost worker loses nothing.
import { signal } from "@preact/signals";
import type { Remote } from "comlink";
import type { Outline, Studio } from "../../pkg/flyby";
import { Helper } from "./helper";
import { compiled } from "./module";
import type { ProjectApi } from "./project.worker";

const BUSY_MS = 150;

export const ENTRY = "film.fly";
export type Files = Map<string, Uint8Array>;

export const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

export class Project {
  #helper?: Helper<ProjectApi>;
  #studio?: Remote<Studio>;
  /** A script has been running for long enough to notice. */
  readonly busy = signal(false);

  /** `files` has the first script first. */
  constructor(readonly files: Files) {}

  ask<T>(question: (studio: Remote<Studio>) => Promise<T>): Promise<T> {
    if (!this.#helper || this.#helper.lost) {
      const worker = new Worker(new URL("./project.worker.ts", import.meta.url), { type: "module", name: "project" });
      this.#helper = new Helper<ProjectApi>(worker, async (remote) => {
        this.#studio = await remote.open(await compiled, this.files);
      });
    }
    const timer = setTimeout(() => (this.busy.value = true), BUSY_MS);
    return this.#helper
      .ask(() => question(this.#studio as Remote<Studio>))
      .finally(() => {
        clearTimeout(timer);
        this.busy.value = false;
      });
  }

  /** Abandons whatever is running. The project goes on from its last finished edit. */
  interrupt(): void {
    this.#helper?.stop("Stopped.");
  }

  async outline(): Promise<Outline> {
    const outline = await this.ask((studio) => studio.outline());
    for (const { path, text } of outline.scripts) this.files.set(path, encode(text));
    return outline;
  }

  async write(path: string, bytes: Uint8Array): Promise<void> {
    await this.ask((studio) => studio.write(path, bytes));
    this.files.set(path, bytes);
  }
}
