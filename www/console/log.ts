// What the console has said.
import { signal } from "@preact/signals";

const MOST_LINES = 500;
/** A page with megabytes of text in one element stops responding. */
const MOST_CHARACTERS = 20_000;

export interface LogLine {
  id: number;
  kind: "entry" | "output" | "tree" | "edit" | "note" | "error";
  text: string;
}

export const log = signal<LogLine[]>([]);
let nextId = 0;

export function say(kind: LogLine["kind"], text: string): void {
  const isLong = text.length > MOST_CHARACTERS && kind !== "tree";
  const shown = isLong ? `${text.slice(0, MOST_CHARACTERS)}\n… and more` : text.trimEnd();
  if (text) log.value = [...log.peek().slice(-MOST_LINES), { id: nextId++, kind, text: shown }];
}
