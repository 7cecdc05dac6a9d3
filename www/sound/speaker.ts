// Keeps the sound in step with playback.
import { computed, effect, signal } from "@preact/signals";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { outline } from "../state";
import { type Decoded, decoded, schedule } from "./mixing";

/** Further from the picture than this, in seconds, the sound starts afresh. */
const MOST_DRIFT = 0.04;

/** The film's sounds, once they are decoded. */
export const sounds = signal<Decoded[]>([]);
export const muted = signal(false);

const listed = computed(() => JSON.stringify(outline.value.sounds));
effect(() => {
  const asked = listed.value;
  decoded(outline.peek().sounds).then(
    (ready) => asked === listed.peek() && (sounds.value = ready),
    (error: unknown) => {
      sounds.value = [];
      say("error", `The film is silent: ${describe(error)}`);
    },
  );
});

let context: AudioContext | undefined;
/** `lead` is how far the film's time is ahead of the context's. */
let current: { sounds: Decoded[]; sources: AudioBufferSourceNode[]; lead: number } | undefined;

export function hush(): void {
  current?.sources.forEach((source) => source.stop());
  current = undefined;
}

/** Called for each picture with the film's time, so a loop, an edit or a stall is put right at once. */
export function accompany(seconds: number): void {
  if (sounds.peek().length === 0 || muted.peek()) {
    hush();
    return;
  }
  // A browser starts no sound before the first click or key.
  if (!navigator.userActivation.hasBeenActive) return;
  context ??= new AudioContext();
  const from = seconds + (context.outputLatency || 0);
  const lead = from - context.currentTime;
  if (current?.sounds === sounds.peek() && Math.abs(lead - current.lead) < MOST_DRIFT) return;
  hush();
  current = { sounds: sounds.peek(), sources: schedule(context, sounds.peek(), from), lead };
}
