// The controls that scripts and tools have made, and the way to work them.
import { effect, signal } from "@preact/signals";
import type { Board, Widget } from "../../pkg/flyby";
import { act } from "../console/entries";
import { say } from "../console/log";
import { latestOnly } from "../engine/latest";
import { outline, playhead, playing, project } from "../state";

/** In playback, a slider that follows its keys need not move more often than this. */
const PLAYING_MS = 100;

export const board = signal<Board>({ tools: [], film: [], trouble: undefined });

const look = latestOnly(async (frame: number) => {
  const found = await project.ask("board", { playhead: frame }).catch(() => board.peek());
  if (found.trouble) say("error", found.trouble);
  if (JSON.stringify(found) !== JSON.stringify(board.peek())) board.value = found;
  if (playing.peek()) await new Promise((wake) => setTimeout(wake, PLAYING_MS));
});

effect(() => {
  if (outline.revision > 0) void look(playhead.value);
});

/** Inputs that have not been sent yet, for each control. */
const owed = new Map<string, { widget: Widget; input: number | string | undefined }>();

const send = latestOnly(async () => {
  const all = [...owed.values()];
  owed.clear();
  for (const { widget, input } of all) {
    const { index, label } = widget;
    const number = typeof input === "number" ? input : undefined;
    const color = typeof input === "string" ? input : undefined;
    await act((frame) => project.ask("operate", { index, label, number, color, playhead: frame }), `${label}: `);
  }
});

let presses = 0;

/** While the project is busy, a control's values give way to its last, and with `adds` they add up. */
export async function operate(widget: Widget, input?: number | string, adds = false): Promise<void> {
  const key = input === undefined ? `press ${presses++}` : String(widget.index);
  owed.set(key, { widget, input: adds ? Number(owed.get(key)?.input ?? 0) + Number(input) : input });
  await send(undefined);
}

export const lookAgain = (): Promise<void> => look(playhead.peek());
