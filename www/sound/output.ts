// Plays a film's sounds in step with its pictures.
import { type Decoded, schedule } from "./mixing";
import { RATE } from "./recording";

/** Further from the picture than this, in seconds, the sound starts afresh. */
const MOST_DRIFT = 0.04;
/** Sound is scheduled this many seconds at a time, when half of that is left. */
const AHEAD = 6;

export class Output {
  #context?: AudioContext;
  /** `lead` is how far the film's time is ahead of the context's. Sound is scheduled `until` a time of the film. */
  #current?: { sounds: Decoded[]; out: GainNode; lead: number; until: number };

  hush(): void {
    this.#current?.out.disconnect();
    this.#current = undefined;
  }

  /** Called for each picture with the film's time, so a loop, an edit or a stall is put right at once. */
  accompany(sounds: Decoded[], seconds: number): void {
    if (sounds.length === 0) {
      this.hush();
      return;
    }
    // A browser starts no sound before the first click or key.
    if (!navigator.userActivation.hasBeenActive) return;
    const context = (this.#context ??= new AudioContext({ sampleRate: RATE }));
    const from = seconds + (context.outputLatency || 0);
    const lead = from - context.currentTime;
    if (this.#current?.sounds !== sounds || Math.abs(lead - this.#current.lead) >= MOST_DRIFT) {
      this.hush();
      this.#current = { sounds, out: new GainNode(context), lead, until: from };
      this.#current.out.connect(context.destination);
    }
    const current = this.#current;
    if (current.until > from + AHEAD / 2) return;
    // A stretch that cannot be read is silent here. A download says why.
    schedule(current.out, current.sounds, current.until, current.until + AHEAD, current.lead).catch(() => undefined);
    current.until += AHEAD;
  }

  close(): void {
    this.hush();
    void this.#context?.close();
    this.#context = undefined;
  }
}
