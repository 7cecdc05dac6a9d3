// Keeps pending values over a reload. They are no part of the film, so they stay beside it, in this browser.
import { computed, effect, signal } from "@preact/signals";
import type { Tried } from "../../pkg/flyby";
import { recall, remember } from "../parts/remembered";
import { outline, presenting, project } from "../state";
import { kept } from "./status";

/** What the open film is known by: its id, or that of its example, or its folder. */
export const filmKey = signal("");

export const pendingOf = (key: string): Tried[] => JSON.parse(recall(`pending ${key}`) ?? "[]") as Tried[];

/** Another tab has the film, and its values are the ones that are kept. */
const isFollower = computed(() => kept.value.place === "elsewhere");

addEventListener("storage", ({ key }) => {
  const isOwn = key?.endsWith(`pending ${filmKey.peek()}`);
  if (isOwn && isFollower.peek())
    project.change("setTried", { tried: pendingOf(filmKey.peek()) }).catch(() => undefined);
});

effect(() => {
  const { tried, shots, previewing } = outline;
  if (isFollower.value) return;
  // What an audience changes is dropped, and a film that has not run knows of no values yet.
  if (!filmKey.value || presenting.value || previewing || shots.length === 0 || !project.hasRun) return;
  remember(`pending ${filmKey.value}`, tried.length > 0 ? JSON.stringify(tried) : undefined);
});
