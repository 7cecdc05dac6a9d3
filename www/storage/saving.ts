// Keeps the open film in the browser's store. It becomes a project of its own at its first edit, so opening one never
// overwrites another. Of several tabs that have a film, one saves it and the others follow.
import { batch, effect } from "@preact/signals";
import { say } from "../console/log";
import { type Files, changesBetween, newId, textOf } from "../engine/files";
import { describe } from "../engine/helper";
import { latestOnly } from "../engine/latest";
import { linesLost } from "../engine/merging";
import { remember } from "../parts/remembered";
import { pool, project } from "../state";
import { passesOf, sized } from "../viewer/screen";
import { Overtaken, type Stored, load, remove, save, saveThumbnail } from "./database";
import { filmKey } from "./pending";
import { isUnsaved, kept, name } from "./status";

const DELAY_MS = 250;
const RETRY_MS = 5000;
const THUMBNAIL_MS = 1500;
/** After a reload, the old page's lock may take a moment to come free. */
const LOCK_MS = 800;
/** An edit that takes away so many lines of a script, or this share of them, leaves a version behind. */
const LARGE_DELETION = { lines: 4, share: 0.4 };

interface Open {
  stored: Stored;
  /** Whether this tab may write to it. It may come to, when another tab closes. */
  owned: Promise<boolean>;
  release: AbortController;
  /** The next save starts a version. */
  apart: boolean;
  /** The files as they were when another tab deleted the film. Only an edit saves it again. */
  deleted?: Files;
}

/** Carries the id of a film that a tab has saved or deleted. */
const tabs = new BroadcastChannel("flyby.projects");
let open: Open | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let thumbnailTimer: typeof timer;

export const openId = (): string | undefined => open?.stored.id;

/** Makes `id` what this tab, and a new one, opens next time. */
export function markLast(id: string): void {
  remember("last", id);
  remember("last", id, "sessionStorage");
  filmKey.value = id;
}

/** Takes over what another tab has done to the film, unless this one has edits of its own. */
const catchUp = latestOnly(async (film: Open) => {
  const found = await load(film.stored.id, undefined, kept.peek().files);
  const place = (await film.owned) ? "browser" : "elsewhere";
  if (open !== film || film.stored.revision === 0) return;
  if (!found) {
    hold(unstored(name.peek())).deleted = project.files.peek();
    kept.value = { place: "nowhere", files: undefined, name: "", trouble: "it was deleted in another tab" };
    say("error", "This film was deleted in another tab. Edit it, or save a .flyby file, to keep it.");
  } else if (!isUnsaved.peek() && found.stored.revision >= film.stored.revision) {
    const changes = changesBetween(project.files.peek(), found.files);
    film.stored = found.stored;
    const written = batch(() => {
      name.value = found.stored.name;
      kept.value = { place, files: found.files, name: found.stored.name };
      return changes.length > 0 && project.write(changes, { merge: true });
    });
    await written;
  }
});

tabs.onmessage = ({ data }: MessageEvent<string>) => {
  if (open?.stored.id === data) catchUp(open).catch(() => undefined);
};

function lock(film: Open): Promise<boolean> {
  // Without locks, the revision in the database still keeps tabs from overwriting each other.
  if (!isSecureContext) return Promise.resolve(true);
  const { signal } = film.release;
  return new Promise((owned) => {
    const hold = () => {
      owned(true);
      film.owned = Promise.resolve(true);
      if (film.stored.revision > 0) catchUp(film).catch(() => undefined);
      return new Promise((done) => (signal.aborted ? done(undefined) : signal.addEventListener("abort", done)));
    };
    navigator.locks.request(`flyby.project.${film.stored.id}`, { signal }, hold).catch(() => owned(false));
    // No other tab knows a film that has never been saved, however long a busy browser takes to say so.
    if (film.stored.revision > 0) setTimeout(() => owned(false), LOCK_MS);
  });
}

function hold(stored: Stored): Open {
  open?.release.abort();
  name.value = stored.name;
  open = { stored, owned: Promise.resolve(false), release: new AbortController(), apart: true };
  open.owned = lock(open);
  return open;
}

export const unstored = (name: string): Stored => ({ id: newId(), name, revision: 0, updated: 0 });

/** Starts to look after a film. With `keep`, it is saved at once, edited or not. */
export function adopt(stored: Stored, files: Files, keep: boolean): void {
  const adopted = hold(stored);
  kept.value = {
    place: stored.revision > 0 ? "browser" : "nowhere",
    files: keep ? undefined : files,
    name: stored.name,
  };
  void adopted.owned.then((owned) => {
    if (!owned && open === adopted) kept.value = { ...kept.peek(), place: "elsewhere" };
    else if (keep) void saveNow();
  });
}

/** Leaves the film that is opened next to another keeper. */
export function disown(title: string): void {
  open?.release.abort();
  open = undefined;
  name.value = title;
}

/** Keeps the last version as it is, whatever is saved next. */
export function startVersion(): void {
  if (open) open.apart = true;
}

export async function deleteFilm(id: string): Promise<void> {
  await remove(id);
  remember(`pending ${id}`, undefined);
  tabs.postMessage(id);
}

/** Whether a file has gone or been replaced, or a text has lost much. */
function isLoss(before: Files, after: Files): boolean {
  return changesBetween(before, after).some(([path, contents]) => {
    const old = textOf(before.get(path));
    const now = textOf(contents);
    if (old === undefined || now === undefined) return before.has(path);
    const lost = linesLost(old, now).length;
    // A line that is being typed on is lost at every key.
    return lost >= LARGE_DELETION.lines || (lost > 0 && now.length < old.length * (1 - LARGE_DELETION.share));
  });
}

async function saveOnce(film: Open): Promise<void> {
  if (!(await film.owned)) throw new Overtaken();
  const files = project.files.peek();
  const apart = film.apart;
  const isApart = apart || isLoss(kept.peek().files ?? files, files);
  film.stored = await save({ ...film.stored, name: name.peek() }, files, isApart);
  film.apart &&= !apart;
  tabs.postMessage(film.stored.id);
  if (open !== film) return;
  markLast(film.stored.id);
  kept.value = { place: "browser", files, name: film.stored.name };
  if (film.stored.revision === 1 && isSecureContext) void navigator.storage.persist();
  clearTimeout(thumbnailTimer);
  thumbnailTimer = setTimeout(
    () => void snapshot(film).catch(() => undefined),
    film.stored.revision === 1 ? 0 : THUMBNAIL_MS,
  );
}

async function snapshot(film: Open): Promise<void> {
  await project.settled();
  const { shots, error } = project.outline.peek();
  if (open !== film || error) return;
  // The middle of the first shot: its start may be a fade, and the playhead may be in a shot that is still empty.
  const picture = sized(await passesOf((shots[0]?.frames ?? 0) >> 1), 320);
  // A draft will do. All the samples of a frame could keep a worker for minutes.
  const { image } = await pool.whole(picture);
  const pixels = new Uint8Array(image.data.buffer);
  const png = await pool.run<Uint8Array | number>((remote) => remote.png(picture, { deep: false }, pixels));
  await saveThumbnail(film.stored.id, png as Uint8Array);
}

const saveLatest = latestOnly(async () => {
  const film = open;
  if (!film || !isUnsaved.peek() || film.deleted === project.files.peek()) return;
  try {
    await saveOnce(film).catch((error: unknown) => {
      if (!(error instanceof Overtaken) || open !== film) throw error;
      const copy = hold(unstored(`${name.peek()} (copy)`));
      say("note", `Another tab has this film, so your edits go to a new one, "${copy.stored.name}".`);
      return saveOnce(copy);
    });
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    const trouble = isFull ? "the browser's storage is full" : describe(error);
    if (kept.peek().trouble !== trouble)
      say("error", `Not saved: ${trouble}. The last saved version is safe. Save a .flyby file to keep this one.`);
    clearTimeout(timer);
    timer = setTimeout(() => void saveNow(), RETRY_MS);
    kept.value = { ...kept.peek(), trouble };
  }
});

export function saveNow(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  return saveLatest(undefined);
}

effect(() => {
  // Reading these looks again after every edit and every save.
  const isEdited = project.files.value.size > 0 && name.value !== "" && kept.value.place !== "folder";
  // The timer is not pushed back, so steady typing is saved as it goes.
  if (isEdited && isUnsaved.value) timer ??= setTimeout(() => void saveNow(), DELAY_MS);
});

document.addEventListener("visibilitychange", () => void saveNow());
addEventListener("beforeunload", () => void saveNow());
