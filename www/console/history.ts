// Earlier entries, for the arrow keys. They outlast a reload.
import { recall, remember } from "../parts/remembered";

const MOST_ENTRIES = 200;

function stored(): string[] {
  try {
    const entries: unknown = JSON.parse(recall("history") ?? "[]");
    return Array.isArray(entries) ? entries.filter((entry) => typeof entry === "string") : [];
  } catch {
    return [];
  }
}

export class History {
  #entries = stored();
  #index = this.#entries.length;
  /** What was being typed before the arrows went back. */
  #draft = "";

  add(entry: string): void {
    if (entry !== this.#entries.at(-1)) this.#entries = [...this.#entries, entry].slice(-MOST_ENTRIES);
    this.#index = this.#entries.length;
    remember("history", JSON.stringify(this.#entries.filter((entry) => entry.length < 10_000)));
  }

  step(by: -1 | 1, current: string): string {
    if (this.#index === this.#entries.length) this.#draft = current;
    this.#index = Math.max(0, Math.min(this.#index + by, this.#entries.length));
    return this.#entries[this.#index] ?? this.#draft;
  }
}
