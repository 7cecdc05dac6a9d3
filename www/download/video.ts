// Encodes video with WebCodecs. It is fed the core's own planes, so no canvas has a say in the colours.
import {
  type AudioCodec,
  AudioBufferSource,
  Mp4OutputFormat,
  Output,
  Quality,
  StreamTarget,
  type VideoCodec,
  VideoSample,
  VideoSampleSource,
  WebMOutputFormat,
  canEncodeAudio,
  getFirstEncodableVideoCodec,
} from "mediabunny";
import type { Plan } from "../../pkg/flyby";
import type { Mixer } from "../sound/mixing";
import type { Piece } from "./spool";

const COLORS: VideoColorSpaceInit = { primaries: "bt709", transfer: "iec61966-2-1", matrix: "bt709", fullRange: false };
/** Stars and thin lines need more bits than a camera's pictures do. */
const BITS_PER_PIXEL = 0.3;
const SOUND = new Quality({ bitrate: 160_000 });
/** Sound is mixed this many seconds at a time. */
const STRETCH = 5;

interface Encoding {
  container: "mp4" | "webm";
  video: VideoCodec;
  audio: AudioCodec;
}

type Shape = Pick<Plan, "width" | "height" | "fps" | "sounds">;

function settings({ width, height, fps }: Shape) {
  const bitrate = Math.round(Math.max(1e6, Math.min(width * height * fps * BITS_PER_PIXEL, 80e6)));
  return { width: width + (width % 2), height: height + (height % 2), quality: new Quality({ bitrate }) };
}

/** The ways in which this browser can encode a film, the most widely played first. */
export async function encodings(film: Shape): Promise<Encoding[]> {
  const find = async (container: Encoding["container"], videos: VideoCodec[], audio: AudioCodec) => {
    const video = await getFirstEncodableVideoCodec(videos, settings(film));
    const hasSound = audio === "aac" || film.sounds.length === 0 || (await canEncodeAudio(audio, { quality: SOUND }));
    return video && hasSound ? [{ container, video, audio }] : [];
  };
  return [...(await find("mp4", ["avc"], "aac")), ...(await find("webm", ["vp9", "av1"], "opus"))];
}

export async function encode(
  out: WritableStream<Piece>,
  { container, video, audio }: Encoding,
  plan: Plan,
  frames: AsyncIterable<Uint8Array>,
  mix?: Mixer,
): Promise<void> {
  // Firefox and browsers on Linux have no AAC encoder, and many players take no other sound in an MP4.
  if (mix && audio === "aac" && !(await canEncodeAudio(audio, { quality: SOUND }))) {
    (await import("@mediabunny/aac-encoder")).registerAacEncoder();
  }
  const { width, height, quality } = settings(plan);
  const { fps, order } = plan;
  const format = container === "mp4" ? new Mp4OutputFormat({ fastStart: false }) : new WebMOutputFormat();
  const output = new Output({ format, target: new StreamTarget(out, { chunked: true }) });
  const pictures = new VideoSampleSource({ codec: video, quality });
  const sound = mix ? new AudioBufferSource({ codec: audio, quality: SOUND }) : undefined;
  output.addVideoTrack(pictures, { frameRate: fps });
  if (sound) output.addAudioTrack(sound);

  const start = (order[0] ?? 0) / fps;
  const seconds = order.length / fps;
  let index = 0;
  let mixed = 0;
  try {
    await output.start();
    for await (const planes of frames) {
      const timing = { timestamp: index / fps, duration: 1 / fps };
      const sample = new VideoSample(planes, {
        format: "I420",
        codedWidth: width,
        codedHeight: height,
        colorSpace: COLORS,
        ...timing,
      });
      await pictures.add(sample).finally(() => sample.close());
      for (index++; mix && mixed < index / fps; mixed += STRETCH)
        await sound?.add(await mix(start + mixed, Math.min(STRETCH, seconds - mixed)));
    }
    await output.finalize();
  } catch (error) {
    await output.cancel();
    throw error;
  }
}
