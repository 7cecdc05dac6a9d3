// A worker that can be replaced: one that traps is unsound, one that hangs never answers, and one may simply die.
import { type Remote, wrap } from "comlink";

/** Far longer than the largest frame or script that the limits allow. */
const PATIENCE_MS = 120_000;

/** The worker is gone. What it was asked may be asked again of its successor. */
export class WorkerLost extends Error {}
/** The worker was stopped on purpose, so what it was asked is no longer wanted. */
export class Stopped extends WorkerLost {}

export interface HasLifeline {
  /** Takes a lock for life and gives its name, if the browser has locks. */
  lifeline: () => Promise<string | undefined>;
}

export class Helper<Api extends HasLifeline> {
  #remote: Remote<Api>;
  #waiting = new Set<(reason: WorkerLost) => void>();
  #lost?: WorkerLost;
  #started?: Promise<void>;

  constructor(
    private readonly worker: Worker,
    private readonly start: (remote: Remote<Api>) => Promise<void>,
  ) {
    this.#remote = wrap<Api>(worker);
    worker.addEventListener("error", () => this.stop(new WorkerLost("A worker crashed.")));
    // No event tells of a worker that is killed, but its lock comes free.
    void (this.#remote as unknown as Remote<HasLifeline>).lifeline().then(async (name) => {
      if (name) await navigator.locks.request(name, () => this.stop(new WorkerLost("A worker died.")));
    });
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  stop(reason: WorkerLost): void {
    const lost = (this.#lost ??= reason);
    this.worker.terminate();
    for (const reject of this.#waiting) reject(lost);
  }

  async ask<T>(question: (remote: Remote<Api>) => Promise<T>): Promise<T> {
    if (this.#lost) throw this.#lost;
    let abandon: (reason: WorkerLost) => void = () => undefined;
    const abandoned = new Promise<never>((_, reject) => (abandon = reject));
    const timer = setTimeout(() => this.stop(new Stopped("A worker stopped answering.")), PATIENCE_MS);
    this.#waiting.add(abandon);
    try {
      this.#started ??= this.start(this.#remote);
      return await Promise.race([this.#started.then(() => question(this.#remote)), abandoned]);
    } catch (error) {
      if (!(error instanceof Error) || !["RuntimeError", "RangeError"].includes(error.name)) throw error;
      const lost = new WorkerLost(`A worker failed (${error.message}).`);
      this.stop(lost);
      throw lost;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(abandon);
    }
  }
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
