// What the console has said, and running what is typed into it.
import { signal } from "@preact/signals";
import type { Outcome } from "../../pkg/flyby";
import { describe } from "../engine/helper";
import { playhead, project, refresh, seek } from "../state";

const MOST_LINES = 500;
/** A page with megabytes of text in one element stops responding. */
const MOST_CHARACTERS = 20_000;

export interface Line {
  id: number;
  kind: "entry" | "output" | "tree" | "edit" | "note" | "error";
  text: string;
}

export const log = signal<Line[]>([]);

let nextId = 0;

export function say(kind: Line["kind"], text: string): void {
  const shown =
    text.length > MOST_CHARACTERS && kind !== "tree" ? `${text.slice(0, MOST_CHARACTERS)}\n… and more` : text.trimEnd();
  if (text) log.value = [...log.value.slice(-MOST_LINES), { id: nextId++, kind, text: shown }];
}

/** Runs an entry. Returns false, having done nothing, if it needs more lines. */
export async function enter(entry: string): Promise<boolean> {
  const frame = playhead.value;

  try {
    const outcome = await project.ask<Outcome>((studio) => studio.command(entry, frame));
    if (outcome.kind === "unfinished") return false;
    if (outcome.kind === "done" && (outcome.edits.length > 0 || /debug/i.test(entry))) await refresh();
    say("entry", entry);
    if (outcome.kind === "failed") {
      say("output", outcome.output);
      say("error", outcome.problem.full);
      return true;
    }
    outcome.output.forEach((text, index) => say(index % 2 ? "tree" : "output", text));
    for (const edit of outcome.edits) say("edit", edit);
    for (const note of outcome.notes) say("note", note);
    if (outcome.playhead !== frame || /^\s*frame\b/im.test(entry)) seek(outcome.playhead);
  } catch (error) {
    say("entry", entry);
    say("error", `${describe(error)} The film is as it was.`);
  }
  return true;
}
