// Decodes the film's sounds, and mixes them: for the speakers or for a video.
import type { SoundOutline } from "../../pkg/flyby";
import { project } from "../state";

const RATE = 48_000;
const MOST_BYTES = 512 << 20;

/** The sound of some seconds of the film, from a time on. */
export type Mixer = (from: number, seconds: number) => Promise<AudioBuffer>;
export type Decoded = SoundOutline & { buffer: AudioBuffer };

const buffers = new Map<string, Promise<AudioBuffer>>();
let bytesHeld = 0;

async function decode({ id, path }: SoundOutline): Promise<AudioBuffer> {
  const file = (await project.ask((studio) => studio.asset(id))) as Uint8Array<ArrayBuffer> | undefined;
  const buffer = await new OfflineAudioContext(1, 1, RATE)
    .decodeAudioData(file?.buffer ?? new ArrayBuffer())
    .catch(() => {
      throw new Error(`the sound ${path} cannot be decoded; save it again as WAV or MP3.`);
    });
  bytesHeld += 4 * buffer.length * buffer.numberOfChannels;
  return buffer;
}

export function decoded(sounds: SoundOutline[]): Promise<Decoded[]> {
  if (bytesHeld > MOST_BYTES) {
    for (const id of buffers.keys()) if (!sounds.some((it) => it.id === id)) buffers.delete(id);
    bytesHeld = 0;
  }
  const find = async (sound: SoundOutline) => {
    const buffer = buffers.get(sound.id) ?? decode(sound);
    buffers.set(sound.id, buffer);
    return { ...sound, buffer: await buffer };
  };
  return Promise.all(sounds.map(find));
}

/** Plays the film from a time on, starting now. */
export function schedule(context: BaseAudioContext, sounds: Decoded[], from: number): AudioBufferSourceNode[] {
  const when = (time: number) => context.currentTime + Math.max(time - from, 0);
  return sounds
    .filter(({ end }) => end > from)
    .map(({ buffer, start, end, skip, fade, volume }) => {
      const [source, level] = [new AudioBufferSourceNode(context, { buffer }), new GainNode(context, { gain: volume })];
      if (fade > 0)
        level.gain
          .setValueAtTime(volume * Math.min((end - from) / fade, 1), when(end - fade))
          .linearRampToValueAtTime(0, when(end));
      source.connect(level).connect(context.destination);
      source.start(when(start), skip + Math.max(from - start, 0), end - Math.max(start, from));
      return source;
    });
}

export async function mixer(sounds: SoundOutline[]): Promise<Mixer> {
  const ready = await decoded(sounds);
  return (from, seconds) => {
    const context = new OfflineAudioContext(2, Math.max(1, Math.round(seconds * RATE)), RATE);
    schedule(context, ready, from);
    return context.startRendering();
  };
}
