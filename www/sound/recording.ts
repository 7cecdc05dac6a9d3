// A sound file, decoded. A long WAV is decoded a stretch at a time, so it plays in little memory.
import { signal } from "@preact/signals";
import { type Contents, sizeOf, slice } from "../engine/files";

export const RATE = 48_000;
/** Each peak stands for this long, in seconds. */
export const PEAK_SECONDS = 0.004;
const MOST_WHOLE_BYTES = 16 << 20;
const HEADER_BYTES = 1 << 18;
const STRETCH_SECONDS = 10;
/** A stretch is decoded with a second on either side, so that its edges are resampled as its middle is. */
const MARGIN_SECONDS = 1;

/** Counts the stretches whose peaks have been found. */
export const peaksFound = signal(0);

/** Samples that start at some time of a recording, and hold it from one time up to another. */
export interface Stretch {
  buffer: AudioBuffer;
  start: number;
  from: number;
  to: number;
}

/** Where the samples of a WAV are, and the bytes before them. */
interface Layout {
  header: Uint8Array<ArrayBuffer>;
  bytesPerSecond: number;
  bytes: number;
}

const decode = async (file: Blob) => new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer());

/** Nothing, unless it is a WAV of plain samples. */
async function layoutOf(file: Contents): Promise<Layout | undefined> {
  const start = await (await slice(file, 0, HEADER_BYTES)).arrayBuffer();
  const view = new DataView(start);
  const tag = (at: number) => new TextDecoder().decode(start.slice(at, at + 4));
  let bytesPerSecond = 0;
  for (let at = 12; tag(0) === "RIFF" && at + 24 <= start.byteLength;) {
    const length = view.getUint32(at + 4, true);
    if (tag(at) === "fmt " && [1, 3, 0xfffe].includes(view.getUint16(at + 8, true))) {
      bytesPerSecond = view.getUint32(at + 12, true) * view.getUint16(at + 20, true);
    }
    if (tag(at) === "data" && bytesPerSecond > 0) {
      // A recorder that writes as it goes leaves no length in the header.
      const bytes = Math.min(length || Infinity, sizeOf(file) - at - 8);
      return { header: new Uint8Array(start, 0, at + 8), bytesPerSecond, bytes };
    }
    at += 8 + length + (length % 2);
  }
  return undefined;
}

/** Some whole seconds of a WAV, as a file of their own. */
async function excerpt(file: Contents, { header, bytesPerSecond, bytes }: Layout, from: number, to: number) {
  const [start = 0, end = 0] = [from, to].map((time) => header.length + Math.min(time * bytesPerSecond, bytes));
  const own = new DataView(header.slice().buffer);
  own.setUint32(4, header.length - 8 + end - start, true);
  own.setUint32(header.length - 4, end - start, true);
  return new Blob([own, await slice(file, start, end)]);
}

export class Recording {
  #peaks?: Float32Array;
  /** The last stretches, since playback asks for each several times. */
  #kept = new Map<number, Promise<Stretch>>();

  private constructor(
    readonly seconds: number,
    private readonly stretchSeconds: number,
    private readonly read: (index: number) => Promise<Stretch>,
  ) {}

  static async of(file: Contents): Promise<Recording> {
    const layout = sizeOf(file) > MOST_WHOLE_BYTES ? await layoutOf(file) : undefined;
    if (!layout) {
      const buffer = await decode(await slice(file));
      const whole = Promise.resolve({ buffer, start: 0, from: 0, to: buffer.duration });
      return new Recording(buffer.duration, buffer.duration, () => whole);
    }
    return new Recording(layout.bytes / layout.bytesPerSecond, STRETCH_SECONDS, async (index) => {
      const from = index * STRETCH_SECONDS;
      const to = from + STRETCH_SECONDS;
      const start = Math.max(0, from - MARGIN_SECONDS);
      return { buffer: await decode(await excerpt(file, layout, start, to + MARGIN_SECONDS)), start, from, to };
    });
  }

  /** Those that hold its time between two moments. */
  stretches(from: number, to: number): Promise<Stretch[]> {
    const found: Promise<Stretch>[] = [];
    for (
      let index = Math.floor(from / this.stretchSeconds);
      index * this.stretchSeconds < Math.min(to, this.seconds);
      index++
    ) {
      const stretch = this.#kept.get(index) ?? this.read(index);
      found.push(stretch);
      this.#kept.set(index, stretch);
    }
    for (const index of [...this.#kept.keys()].slice(0, -4)) this.#kept.delete(index);
    return Promise.all(found);
  }

  /** Its loudest sample in each short while. They are found in the background, and are 0 until then. */
  get peaks(): Float32Array {
    if (!this.#peaks) {
      this.#peaks = new Float32Array(Math.ceil(this.seconds / PEAK_SECONDS));
      this.#findPeaks(this.#peaks).catch(() => undefined);
    }
    return this.#peaks;
  }

  async #findPeaks(peaks: Float32Array): Promise<void> {
    for (let index = 0; index * this.stretchSeconds < this.seconds; index++) {
      const { buffer, start } = await this.read(index);
      const first = Math.round(start / PEAK_SECONDS);
      for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
        const samples = buffer.getChannelData(channel);
        for (let at = 0; at < samples.length; at++) {
          const peak = first + Math.floor(at / (RATE * PEAK_SECONDS));
          peaks[peak] = Math.max(peaks[peak] ?? 0, Math.abs(samples[at] ?? 0));
        }
      }
      peaksFound.value++;
    }
  }
}
