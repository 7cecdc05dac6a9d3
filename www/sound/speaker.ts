// Keeps the sound in step with playback.
import { computed, effect, signal } from "@preact/signals";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { outline, project } from "../state";
import { type Decoded, decoded, schedule } from "./mixing";
import { RATE } from "./recording";

/** Further from the picture than this, in seconds, the sound starts afresh. */
const MOST_DRIFT = 0.04;
/** Sound is scheduled this many seconds at a time, when half of that is left. */
const AHEAD = 6;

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

let context: AudioContext | undefined;
/** `lead` is how far the film's time is ahead of the context's. Sound is scheduled `until` a time of the film. */
let current: { sounds: Decoded[]; out: GainNode; lead: number; until: number } | undefined;

export function hush(): void {
  current?.out.disconnect();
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
  context ??= new AudioContext({ sampleRate: RATE });
  const from = seconds + (context.outputLatency || 0);
  const lead = from - context.currentTime;
  if (current?.sounds !== sounds.peek() || Math.abs(lead - current.lead) >= MOST_DRIFT) {
    hush();
    current = { sounds: sounds.peek(), out: new GainNode(context), lead, until: from };
    current.out.connect(context.destination);
  }
  if (current.until > from + AHEAD / 2) return;
  // A stretch that cannot be read is silent here. A download says why.
  schedule(current.out, current.sounds, current.until, current.until + AHEAD, current.lead).catch(() => undefined);
  current.until += AHEAD;
}
