// Keeps the sound in step with playback.
import { computed, effect, signal } from "@preact/signals";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { outline, project } from "../state";
import { type Decoded, decoded } from "./mixing";
import { Output } from "./output";

/** The film's sounds, once they are decoded. */
export const sounds = signal<Decoded[]>([]);
export const muted = signal(false);

/** It changes with a sound's lines, and with its file. */
const listed = computed(() => {
  const { sounds, others } = outline;
  return JSON.stringify([sounds, others.filter(([path]) => sounds.some((sound) => sound.path === path))]);
});
effect(() => {
  const asked = listed.value;
  decoded(outline.peek().sounds, project.files.peek()).then(
    (ready) => asked === listed.peek() && (sounds.value = ready),
    (error: unknown) => {
      sounds.value = [];
      say("error", `The film is silent: ${describe(error)}`);
    },
  );
});

const output = new Output();

export function hush(): void {
  output.hush();
}

/** Called for each picture with the film's time. */
export function accompany(seconds: number): void {
  output.accompany(muted.peek() ? [] : sounds.peek(), seconds);
}
