// A worker that can be replaced: one that traps is unsound, and one that hangs never answers.
import { type Remote, wrap } from "comlink";

/** Far longer than the largest frame or script that the limits allow. */
const PATIENCE_MS = 120_000;

/** The worker is gone. What it was asked may be asked again of its successor. */
export class WorkerLost extends Error {}

export class Helper<Api> {
  #remote: Remote<Api>;
  #waiting = new Set<(reason: WorkerLost) => void>();
  #lost?: WorkerLost;

  constructor(
    private readonly worker: Worker,
    private readonly start: (remote: Remote<Api>) => Promise<void>,
  ) {
    this.#remote = wrap<Api>(worker);
    worker.addEventListener("error", () => this.stop("A worker crashed."));
  }

  #started?: Promise<void>;

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  stop(reason: string): void {
    const lost = (this.#lost ??= new WorkerLost(reason));
    this.worker.terminate();
    for (const reject of this.#waiting) reject(lost);
  }

  async ask<T>(question: (remote: Remote<Api>) => Promise<T>): Promise<T> {
    if (this.#lost) throw this.#lost;
    let abandon: (reason: WorkerLost) => void = () => undefined;
    const abandoned = new Promise<never>((_, reject) => (abandon = reject));
    const timer = setTimeout(() => this.stop("A worker stopped answering."), PATIENCE_MS);
    this.#waiting.add(abandon);
    try {
      this.#started ??= this.start(this.#remote);
      return await Promise.race([this.#started.then(() => question(this.#remote)), abandoned]);
    } catch (error) {
      if (!(error instanceof Error) || !["RuntimeError", "RangeError"].includes(error.name)) throw error;
      this.stop(`A worker failed (${error.message}).`);
      throw new WorkerLost(`A worker failed (${error.message}).`);
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(abandon);
    }
  }
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
