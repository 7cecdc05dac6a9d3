// Keeps the open film saved. It becomes a project of its own at its first edit, so opening one never overwrites another.
import { effect, signal } from "@preact/signals";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { latestOnly } from "../engine/latest";
import type { Files } from "../engine/project";
import { remember } from "../parts/remembered";
import { pool, project } from "../state";
import { passesOf, sized } from "../viewer/screen";
import { Overtaken, type Stored, newId, save, saveThumbnail } from "./database";

const DELAY_MS = 250;
const RETRY_MS = 5000;
const THUMBNAIL_MS = 1500;
/** After a reload, the old page's lock may take a moment to come free. */
const LOCK_MS = 800;

export type Status =
  { kind: "untouched" | "saving" | "saved" | "folder" | "elsewhere" } | { kind: "failed"; cause: string };

export const status = signal<Status>({ kind: "untouched" });
export const name = signal("");

interface Open {
  stored: Stored;
  /** What is in the database, or what was opened if nothing is. */
  saved?: Files;
  /** Whether this tab may write to it. */
  owned: Promise<boolean>;
  release: AbortController;
  /** The next save starts a version. */
  apart: boolean;
}

let open: Open | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let thumbnailTimer: typeof timer;

export const openId = (): string | undefined => open?.stored.id;
export const isUnsaved = (): boolean =>
  !!open && (open.saved !== project.files.peek() || open.stored.name !== name.peek());

/** Makes `id` what this tab, and a new one, opens next time. */
export function markLast(id: string): void {
  remember("last", id);
  remember("last", id, "sessionStorage");
}

function lock({ id, revision }: Stored, release: AbortSignal): Promise<boolean> {
  // Without locks, the revision in the database still keeps tabs from overwriting each other.
  if (!isSecureContext) return Promise.resolve(true);
  return new Promise((owned) => {
    const hold = () => {
      owned(true);
      return new Promise((done) => (release.aborted ? done(undefined) : release.addEventListener("abort", done)));
    };
    // No other tab knows a film that has never been saved, however long a busy browser takes to say so.
    navigator.locks
      .request(`flyby.project.${id}`, revision > 0 ? { signal: AbortSignal.timeout(LOCK_MS) } : {}, hold)
      .catch(() => owned(false));
  });
}

function hold(stored: Stored, saved: Files | undefined): Open {
  open?.release.abort();
  const release = new AbortController();
  name.value = stored.name;
  return (open = { stored, saved, owned: lock(stored, release.signal), release, apart: true });
}

export const unstored = (name: string): Stored => ({ id: newId(), name, revision: 0, updated: 0 });

/** Starts to look after a film. With `keep`, it is saved at once, edited or not. */
export function adopt(stored: Stored, files: Files, keep: boolean): void {
  const adopted = hold(stored, keep ? undefined : files);
  status.value = { kind: stored.revision > 0 ? "saved" : "untouched" };
  void adopted.owned.then((owned) => {
    if (!owned && open === adopted && !isUnsaved()) status.value = { kind: "elsewhere" };
    else if (keep) void saveNow();
  });
}

/** Leaves the film that is opened next to another keeper. */
export function disown(title: string): void {
  open?.release.abort();
  [open, name.value] = [undefined, title];
}

/** Keeps the last version as it is, whatever is saved next. */
export function startVersion(): void {
  if (open) open.apart = true;
}

async function saveOnce(it: Open): Promise<void> {
  if (!(await it.owned)) throw new Overtaken();
  const [files, apart] = [project.files.peek(), it.apart];
  it.stored = await save({ ...it.stored, name: name.peek() }, files, apart);
  [it.saved, it.apart] = [files, it.apart && !apart];
  if (it.stored.revision === 1 && isSecureContext) void navigator.storage.persist();
  markLast(it.stored.id);
  clearTimeout(thumbnailTimer);
  thumbnailTimer = setTimeout(
    () => void snapshot(it).catch(() => undefined),
    it.stored.revision === 1 ? 0 : THUMBNAIL_MS,
  );
}

async function snapshot(it: Open): Promise<void> {
  const { shots, error } = project.outline.peek();
  if (open !== it || error) return;
  // The middle of the first shot: its start may be a fade, and the playhead may be in a shot that is still empty.
  await saveThumbnail(
    it.stored.id,
    await pool.png(sized(await passesOf((shots[0]?.frames ?? 0) >> 1), 320), { deep: false }),
  );
}

const saveLatest = latestOnly(async () => {
  if (!open || !isUnsaved()) return;
  try {
    await saveOnce(open).catch((error: unknown) => {
      if (!(error instanceof Overtaken)) throw error;
      const copy = hold(unstored(`${name.peek()} (copy)`), undefined);
      say("note", `Another tab has this film, so your edits go to a new one, "${copy.stored.name}".`);
      return saveOnce(copy);
    });
    if (!isUnsaved()) status.value = { kind: "saved" };
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    const cause = isFull ? "the browser's storage is full" : describe(error);
    if (status.peek().kind !== "failed")
      say("error", `Not saved: ${cause}. The last saved version is safe. Save a .flyby file to keep this one.`);
    status.value = { kind: "failed", cause };
    timer ??= setTimeout(() => void saveNow(), RETRY_MS);
  }
});

export function saveNow(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  return saveLatest(undefined);
}

effect(() => {
  const edited = project.files.value.size > 0 && name.value !== "";
  if (!edited || !isUnsaved()) return;
  if (status.peek().kind !== "failed") status.value = { kind: "saving" };
  // The timer is not pushed back, so steady typing is saved as it goes.
  timer ??= setTimeout(() => void saveNow(), DELAY_MS);
});

document.addEventListener("visibilitychange", () => void saveNow());
addEventListener("beforeunload", (event) => {
  if (!isUnsaved() && status.peek().kind !== "saving") return;
  void saveNow();
  event.preventDefault();
});
