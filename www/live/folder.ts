// Keeps the open project and the server's folder the same. Where both have changed a file, the changes are merged, and
// whatever text of the studio's does not survive that is kept in the folder.
import { batch, signal } from "@preact/signals";
import type { Listing } from "../../server/messages";
import { say } from "../console/log";
import { type Change, type Contents, ENTRY, type Files, changed, isEqual, textOf } from "../engine/files";
import { describe } from "../engine/helper";
import { likest, linesLost, merged } from "../engine/merging";
import { EMPTY } from "../films/examples";
import { playing, project } from "../state";
import { filmKey, pendingOf } from "../storage/pending";
import { adopt, disown, openId, unstored } from "../storage/saving";
import { kept, name } from "../storage/status";
import { type OnDisk, RemoteFolder } from "./remote";

const RETRY_MS = 3000;
/** A program may save a file this long after it has read it. Nobody takes an edit back on purpose so soon. */
const STALE_MS = 1500;
const ABSENT: OnDisk = { version: "", contents: undefined };

interface Followed {
  remote: RemoteFolder;
  /** Each file as the disk was last known to have it. */
  disk: Map<string, OnDisk>;
  /** Each file as it last came from the disk. What the studio's has beyond that is the studio's own. */
  received: Map<string, Contents | undefined>;
  /** The versions that the studio has just written over, the newest first. Another program may have started from one. */
  covered: { path: string; contents: Contents | undefined; time: number }[];
  /** The versions of files that the server would not take. */
  refused: Map<string, Contents | undefined>;
  wake: () => void;
}

let followed: Followed | undefined;

/** Why the folder gives no `film.fly`, if it does not. */
export const missingEntry = signal<string>();

/** Opening another film gives the browser's store a project again. */
const isFollowed = () => followed !== undefined && openId() === undefined;

const filesOf = (disk: Map<string, OnDisk>): Files =>
  changed(
    new Map(),
    [...disk].map(([path, { contents }]) => [path, contents]),
  );

function whyNoEntry({ files, links }: Listing, wasThere: boolean): string | undefined {
  if (links.includes(ENTRY))
    return `${ENTRY} is a symbolic link, which Flyby does not follow; open the folder that it leads to`;
  const isGone = wasThere && !files.some(([path]) => path === ENTRY);
  return isGone ? `${ENTRY} was renamed or removed on disk; put it back, or edit it here to write it again` : undefined;
}

/** The files that have changed on disk. */
async function news({ remote, disk }: Followed): Promise<Map<string, OnDisk>> {
  const listing = await remote.list();
  const found = await remote.read(listing.files.filter(([path, version]) => version !== disk.get(path)?.version));
  const listed = new Set(listing.files.map(([path]) => path));
  // The film stays on the screen if its script goes.
  for (const [path, { version }] of disk) if (version && !listed.has(path) && path !== ENTRY) found.set(path, ABSENT);
  const entry = disk.get(ENTRY);
  missingEntry.value = whyNoEntry(listing, entry !== undefined);
  if (entry && missingEntry.peek()) disk.set(ENTRY, { ...entry, version: "" });
  return found;
}

/** Whether a merge leaves out something that was made in the studio. */
function losesOwn(received: Contents | undefined, own: Contents | undefined, result: Contents | undefined): boolean {
  const text = textOf(own);
  if (!own || isEqual(own, received) || isEqual(own, result)) return false;
  if (text === undefined) return true;
  return linesLost(linesLost(text, textOf(received) ?? "").join("\n"), textOf(result) ?? "").length > 0;
}

const recently = ({ covered }: Followed) => covered.filter(({ time }) => time > performance.now() - STALE_MS);

async function pull(tracked: Followed): Promise<void> {
  const found = await news(tracked);
  if (!isFollowed()) return;
  const edits: Change[] = [];
  const facts: Change[] = [];
  const losers: [path: string, contents: Contents, isContested: boolean][] = [];
  for (const [path, file] of found) {
    const own = project.files.peek().get(path);
    const stale = recently(tracked).filter((old) => old.path === path && textOf(old.contents) !== undefined);
    const base = likest([tracked.disk.get(path)?.contents, ...stale.map((old) => old.contents)], file.contents);
    const { contents, isContested } = merged(base, file.contents, own);
    if (own && losesOwn(tracked.received.get(path), own, contents)) losers.push([path, own, isContested]);
    // Undo takes back another editor's change only in a file that it would change anyway.
    if (!isEqual(contents, own)) (path === ENTRY || project.hasHistory(path) ? edits : facts).push([path, contents]);
    tracked.disk.set(path, file);
    tracked.received.set(path, file.contents);
  }
  const written = Promise.all([edits.length > 0 && project.write(edits), facts.length > 0 && project.settle(facts)]);
  for (const [path, contents, isContested] of losers) {
    const place = await tracked.remote.keep(path, contents);
    const cause = isContested
      ? "changed on disk and here at once"
      : "was saved elsewhere without lines that were made here";
    say("note", `${path} ${cause}. This is the disk's; yours is kept as ${place}.`);
  }
  await written;
}

async function push(tracked: Followed): Promise<void> {
  for (const path of new Set([...project.files.peek().keys(), ...tracked.disk.keys()])) {
    const contents = project.files.peek().get(path);
    const { version, contents: before } = tracked.disk.get(path) ?? ABSENT;
    if (contents === before || !isFollowed() || (tracked.refused.has(path) && tracked.refused.get(path) === contents))
      continue;
    const outcome = isEqual(contents, before) ? { version } : await tracked.remote.write(path, version, contents);
    if (outcome === "changed") tracked.wake();
    else if (outcome === "refused") tracked.refused.set(path, contents);
    else {
      tracked.disk.set(path, { ...outcome, contents });
      tracked.covered = [{ path, contents: before, time: performance.now() }, ...recently(tracked).slice(0, 30)];
    }
    if (path === ENTRY && tracked.disk.get(path)?.version) missingEntry.value = undefined;
  }
}

function report({ disk, refused }: Followed, failure?: string): void {
  const [unkept] =
    [...refused].find(([path, contents]) => contents && project.files.peek().get(path) === contents) ?? [];
  const trouble =
    failure ?? missingEntry.peek() ?? (unkept && `${unkept} cannot be kept in the folder; give it another name`);
  if (trouble && trouble !== kept.peek().trouble) say("error", `Not saved: ${trouble}.`);
  kept.value = { place: "folder", files: filesOf(disk), name: name.peek(), trouble };
}

export async function synchronise(): Promise<void> {
  const tracked = followed;
  if (!tracked || !isFollowed()) return;
  try {
    await pull(tracked);
    await push(tracked);
    if (isFollowed()) report(tracked);
  } catch (error) {
    if (isFollowed()) report(tracked, `the folder cannot be kept up (${describe(error)})`);
    setTimeout(tracked.wake, RETRY_MS);
  }
}

/** Hands the film to the browser's store, so that no edit is lost with the server. */
export async function leave(): Promise<void> {
  const wasFollowed = isFollowed();
  followed = undefined;
  if (!wasFollowed || project.files.peek().size === 0) return;
  // Of the files that stayed on disk, those that the film has read are still in its worker.
  const rescue = async ([path]: Change): Promise<Change> => [
    path,
    await project.ask("file", { path }).catch(() => undefined),
  ];
  const remote = [...project.files.peek()].filter(
    ([, contents]) => "source" in contents && typeof contents.source === "string",
  );
  const rescued = await Promise.all(remote.map(rescue));
  if (rescued.length > 0) await project.settle(rescued);
  if (openId() !== undefined) return;
  adopt(unstored(name.peek()), project.files.peek(), true);
  say("note", "Edits are now saved in this browser, under Films, and no longer in the folder.");
  const left = rescued.filter(([, contents]) => !contents).map(([path]) => path);
  if (left.length > 0) say("note", `These large files are only in the folder: ${left.join(", ")}.`);
}

/** Opens the folder. `wake` is called whenever there may be something to synchronise. Returns whether it worked. */
export async function follow(folder: string, token: string, wake: () => void): Promise<boolean> {
  const tracked: Followed = {
    remote: new RemoteFolder(token),
    disk: new Map(),
    received: new Map(),
    covered: [],
    refused: new Map(),
    wake,
  };
  try {
    tracked.disk = await news(tracked);
    const files = filesOf(tracked.disk);
    const key = `folder ${folder}`;
    tracked.received = new Map(files);
    await batch(() => {
      disown(folder);
      report(tracked);
      filmKey.value = key;
      return project.open(files.has(ENTRY) || missingEntry.peek() ? files : changed(files, EMPTY), pendingOf(key));
    });
    followed = tracked;
  } catch (error) {
    say("error", `The folder cannot be opened: ${describe(error)}`);
    return false;
  }
  playing.value = true;
  project.files.subscribe(wake);
  return true;
}
