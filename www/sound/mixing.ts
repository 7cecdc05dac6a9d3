// Mixes the film's sounds: for the speakers or for a video.
import type { SoundOutline } from "../../pkg/flyby";
import type { Contents, Files } from "../engine/files";
import { RATE, Recording } from "./recording";

/** The sound of some seconds of the film, from a time on. */
export type Mixer = (from: number, seconds: number) => Promise<AudioBuffer>;
export type Decoded = SoundOutline & { recording: Recording };

/** Those of the sounds that were asked for last. */
let recordings = new Map<Contents, Promise<Recording>>();

export function decoded(sounds: SoundOutline[], files: Files): Promise<Decoded[]> {
  const known = recordings;
  recordings = new Map();
  const find = async (sound: SoundOutline) => {
    const file = files.get(sound.path) ?? new Uint8Array();
    const recording = recordings.get(file) ?? known.get(file) ?? Recording.of(file);
    recordings.set(file, recording);
    try {
      return { ...sound, recording: await recording };
    } catch {
      throw new Error(`the sound ${sound.path} cannot be decoded; save it again as WAV or MP3.`);
    }
  };
  return Promise.all(sounds.map(find));
}

/** What multiplies a sound's samples at a time of the film. */
export function levelAt({ start, end, fade, volume, envelope }: SoundOutline, time: number): number {
  const next = envelope.findIndex(([at]) => at > time - start);
  const [before, from] = envelope.at(next < 0 ? -1 : Math.max(next - 1, 0)) ?? [0, 1];
  const [after, to] = envelope[next] ?? [before, from];
  const keyed = after > before ? from + ((to - from) * (time - start - before)) / (after - before) : from;
  return volume * keyed * (fade > 0 ? Math.min((end - time) / fade, 1) : 1);
}

/**
 * Plays the film between two times into a node. The film's time is `lead` ahead of that of the node's context. Times fall
 * on samples, so that one part joins the next without a click.
 */
export async function schedule(
  out: AudioNode,
  sounds: Decoded[],
  from: number,
  to: number,
  lead: number,
): Promise<void> {
  const { context } = out;
  const onSample = (time: number) => Math.round(time * RATE) / RATE;
  const when = (time: number) => Math.max(onSample(time) - onSample(lead), 0);
  const play = async (sound: Decoded) => {
    const { recording, start, end, skip, fade, envelope } = sound;
    const origin = onSample(start - skip);
    const stretches = await recording.stretches(Math.max(from, start) - origin, Math.min(to, end) - origin);
    // What has become due while it was decoded is left out.
    const first = Math.max(from, start, context.currentTime + lead);
    const last = Math.min(to, end);
    const level = new GainNode(context);
    const bends = [end - fade, ...envelope.map(([at]) => start + at)].filter((time) => first < time && time < last);
    level.gain.setValueAtTime(levelAt(sound, first), when(first));
    for (const time of [...bends.sort((a, b) => a - b), last])
      level.gain.linearRampToValueAtTime(levelAt(sound, time), when(time));
    level.connect(out);
    for (const stretch of stretches) {
      const begins = onSample(Math.max(first, origin + stretch.from));
      const ends = onSample(Math.min(last, origin + stretch.to));
      if (ends <= begins) continue;
      const source = new AudioBufferSourceNode(context, { buffer: stretch.buffer });
      source.connect(level);
      source.start(when(begins), Math.max(begins - origin - stretch.start, 0), ends - begins);
    }
  };
  await Promise.all(sounds.filter(({ start, end }) => end > from && start < to).map(play));
}

export async function mixer(sounds: SoundOutline[], files: Files): Promise<Mixer> {
  const ready = await decoded(sounds, files);
  return async (from, seconds) => {
    const context = new OfflineAudioContext(2, Math.max(1, Math.round(seconds * RATE)), RATE);
    await schedule(context.destination, ready, from, from + seconds, from);
    return context.startRendering();
  };
}
