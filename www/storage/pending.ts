// Keeps pending values over a reload. They are no part of the film, so they stay beside it, in this browser.
import { effect, signal } from "@preact/signals";
import type { Tried } from "../../pkg/flyby";
import { recall, remember } from "../parts/remembered";
import { outline, presenting, project } from "../state";

/** What the open film is known by: its id, or that of its example, or its folder. */
export const filmKey = signal("");

export const pendingOf = (key: string): Tried[] => JSON.parse(recall(`pending ${key}`) ?? "[]") as Tried[];

effect(() => {
  const { tried, shots, previewing } = outline.value;
  // What an audience changes is dropped, and a film that has not run knows of no values yet.
  if (!filmKey.value || presenting.value || previewing || shots.length === 0 || !project.hasRun) return;
  remember(`pending ${filmKey.value}`, tried.length > 0 ? JSON.stringify(tried) : undefined);
});
