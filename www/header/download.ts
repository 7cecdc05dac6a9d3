// Renders every frame into a ZIP of PNGs. It streams through a file, so memory does not grow with the film.
import { signal } from "@preact/signals";
import { makeZip } from "client-zip";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { outline, playing, pool, project } from "../state";

export interface Progress {
  done: number;
  frames: number;
  started: number;
  cancel: () => void;
}

export const progress = signal<Progress>();

const FOLDER = "downloads";
/** The browser may still be copying an earlier download, of this tab or another, for a while. */
const KEEP_MS = 10 * 60_000;
/** A fixed date, so that the same film gives the same ZIP. */
const DATE = new Date(2000, 0, 1);

async function* frameFiles(stop: AbortSignal, onFrame: (done: number) => void) {
  const { frames, width, height } = outline.peek();
  const render = async (frame: number) => {
    const passes = await project.ask((studio) => studio.passes(frame, true));
    return pool.png({ passes, width, height }, stop);
  };
  const rendering: Promise<Uint8Array>[] = [];
  for (let frame = 0; frame < frames; frame++) {
    // Enough ahead to keep every worker busy, and no more.
    for (let next = frame + rendering.length; next < frames && rendering.length < 2 * pool.size; next++) {
      const file = render(next);
      file.catch(() => undefined);
      rendering.push(file);
    }
    const input = (await rendering.shift()) as Uint8Array<ArrayBuffer>;
    yield { name: `frame${String(frame).padStart(5, "0")}.png`, input, lastModified: DATE };
    onFrame(frame + 1);
  }
}

async function spool(zip: ReadableStream<Uint8Array>, stop: AbortSignal): Promise<Blob> {
  let folder: FileSystemDirectoryHandle;
  try {
    folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
  } catch {
    // Private windows and plain http have no file system to spool to.
    return new Response(zip).blob();
  }
  for await (const name of folder.keys()) {
    if (parseInt(name) < Date.now() - KEEP_MS) await folder.removeEntry(name).catch(() => undefined);
  }
  const name = `${Date.now()}.zip`;
  const file = await folder.getFileHandle(name, { create: true });
  try {
    await zip.pipeTo(await file.createWritable(), { signal: stop });
  } catch (error) {
    await folder.removeEntry(name).catch(() => undefined);
    throw error;
  }
  return file.getFile();
}

export function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

export async function downloadFrames(): Promise<void> {
  const { error } = outline.peek();
  if (error) {
    say("error", `The script has a mistake; mend it first: ${error.full.split("\n")[0] ?? ""}`);
    return;
  }
  const controller = new AbortController();
  const job = { done: 0, frames: outline.peek().frames, started: performance.now(), cancel: () => controller.abort() };
  progress.value = job;
  playing.value = false;
  try {
    await project.ask((studio) => studio.hold(true));
    const files = frameFiles(
      controller.signal,
      (done) => !controller.signal.aborted && (progress.value = { ...job, done }),
    );
    const zip = await spool(makeZip(files), controller.signal);
    save(zip, "frames.zip");
    say("edit", `Downloaded ${job.frames} frames as frames.zip, ${(zip.size / 1e6).toFixed(1)} MB.`);
  } catch (error) {
    if (controller.signal.aborted) say("note", "The download was cancelled.");
    else say("error", `The download failed: ${describe(error)}`);
  } finally {
    controller.abort();
    progress.value = undefined;
    await project.ask((studio) => studio.hold(false));
  }
}
