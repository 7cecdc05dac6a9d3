// Records a narration from the microphone while the film plays, and puts it in where it began.
import { signal } from "@preact/signals";
import { Square } from "lucide-preact";
import { describe } from "../engine/helper";
import { addFiles } from "../script/files";
import { muted } from "../sound/speaker";
import { looping, opened, outline, pingPong, playhead, playing, project, seek, speed } from "../state";
import { tell } from "../viewer/notice";

const COUNTDOWN_SECONDS = 3;
/** This is plenty for a voice, and half the size of the usual rate. */
const RATE = 24_000;
const LONGEST_SECONDS = 3600;

/** The seconds that have been recorded, which are negative during the countdown. */
const narration = signal<{ seconds: number; stop: () => void }>();

/** Browsers record in formats of their own, so the sound is stored as a WAV, which all of Flyby reads. */
async function asWav(recorded: Blob): Promise<ArrayBuffer> {
  const { AudioBufferSource, BufferTarget, Output, WavOutputFormat } = await import("./wav");
  const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await recorded.arrayBuffer());
  const mono = new AudioBuffer({ length: decoded.length, sampleRate: RATE });
  mono.copyToChannel(decoded.getChannelData(0), 0);
  const output = new Output({ format: new WavOutputFormat(), target: new BufferTarget() });
  const source = new AudioBufferSource({ codec: "pcm-s16" });
  output.addAudioTrack(source);
  await output.start();
  await source.add(mono);
  await output.finalize();
  return output.target.buffer ?? new ArrayBuffer();
}

/** Counts down, and then plays and records until it is stopped. The voice goes on past the film's end. */
function record(stream: MediaStream, frame: number): Promise<Blob | undefined> {
  const recorder = new MediaRecorder(stream);
  const settings = [looping, pingPong, muted].map((own) => [own, own.peek()] as const);
  const rate = speed.peek();
  const pieces: Blob[] = [];
  return new Promise((done) => {
    let seconds = -COUNTDOWN_SECONDS;
    const timer = setInterval(tick, 1000);
    const stop = () => (recorder.state === "inactive" ? finish() : recorder.stop());
    function finish(): void {
      clearInterval(timer);
      playing.value = false;
      for (const [own, value] of settings) own.value = value;
      speed.value = rate;
      done(pieces.length > 0 ? new Blob(pieces) : undefined);
    }
    function tick(): void {
      narration.value = { seconds: ++seconds, stop };
      if (seconds === 0) recorder.start();
      if (seconds >= LONGEST_SECONDS) stop();
    }
    recorder.ondataavailable = ({ data }) => data.size > 0 && pieces.push(data);
    recorder.onstop = finish;
    recorder.onstart = () => {
      // The loudspeakers would be recorded too.
      muted.value = true;
      looping.value = false;
      pingPong.value = false;
      speed.value = 1;
      seek(frame);
      playing.value = true;
    };
    narration.value = { seconds, stop };
  });
}

function freePath(): string {
  let path = "narration.wav";
  for (let count = 2; project.files.peek().has(path); count++) path = `narration-${count}.wav`;
  return path;
}

export async function narrate(): Promise<void> {
  if (narration.peek()) return;
  const film = opened.peek();
  const frame = playhead.peek() === outline.peek().frames - 1 ? 0 : playhead.peek();
  seek(frame);
  let stream: MediaStream | undefined;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } });
    const recorded = await record(stream, frame);
    narration.value = undefined;
    const file = recorded && new File([await asWav(recorded)], freePath());
    if (file) await addFiles([file], film === opened.peek() ? frame : 0, true);
  } catch (error) {
    const isRefused = error instanceof DOMException && error.name === "NotAllowedError";
    const cause = isRefused
      ? "the browser may not use the microphone; allow that beside its address bar"
      : describe(error);
    tell({
      message: `Nothing was recorded: ${isSecureContext ? cause : "a browser gives its microphone only to a page on https or localhost"}`,
    });
  } finally {
    narration.value = undefined;
    for (const track of stream?.getTracks() ?? []) track.stop();
  }
}

export function Narrating() {
  const now = narration.value;
  if (!now) return null;
  return (
    <button class="narrating" aria-label="Stop recording" onClick={now.stop}>
      <Square size={10} />
      <span role="timer">{now.seconds < 0 ? `Speak in ${-now.seconds}…` : `Recording, ${now.seconds} s. Stop`}</span>
    </button>
  );
}
