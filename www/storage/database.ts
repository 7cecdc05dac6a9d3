// Projects in the browser's database. A save is one transaction, so it happens whole or not at all.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { type Contents, type Files, newId, sizeOf } from "../engine/files";

/** Edits within this long of a version's start go into it. */
const VERSION_MS = 60_000;
const MOST_VERSIONS = 60;

export interface Stored {
  id: string;
  name: string;
  /** Counts saves, so that one tab can tell that another has saved. */
  revision: number;
  updated: number;
}

export interface Version {
  project: string;
  began: number;
  updated: number;
  /** Each path, and the key of its contents. Versions share the contents that did not change. */
  files: [string, string][];
  bytes: number;
}

interface Schema extends DBSchema {
  projects: { key: string; value: Stored };
  versions: { key: [string, number]; value: Version };
  contents: { key: [string, string]; value: Uint8Array | Blob };
  thumbnails: { key: string; value: Uint8Array };
}

/** Another tab has saved or deleted the project since this one read it. */
export class Overtaken extends Error {}

let opened: Promise<IDBPDatabase<Schema>> | undefined;
const contentKeys = new WeakMap<Contents, string>();
const within = (project: string) => IDBKeyRange.bound([project], [project, []]);

function database(): Promise<IDBPDatabase<Schema>> {
  opened ??= openDB<Schema>("flyby", 1, {
    upgrade(upgraded) {
      upgraded.createObjectStore("projects", { keyPath: "id" });
      upgraded.createObjectStore("versions", { keyPath: ["project", "began"] });
      upgraded.createObjectStore("contents");
      upgraded.createObjectStore("thumbnails");
    },
    terminated: () => (opened = undefined),
  }).catch((error: unknown) => {
    opened = undefined;
    const isNewer = error instanceof DOMException && error.name === "VersionError";
    throw isNewer ? new Error("the films in this browser were saved by a newer Flyby; open that one") : error;
  });
  return opened;
}

export async function listProjects(): Promise<Stored[]> {
  return (await (await database()).getAll("projects")).sort((a, b) => b.updated - a.updated);
}

/** Newest first. */
export async function listVersions(project: string): Promise<Version[]> {
  return (await (await database()).getAll("versions", within(project))).reverse();
}

/** A project as it was last saved, or as the version that began at some time. What is `known` is not read again. */
export async function load(
  id: string,
  began?: number,
  known?: Files,
): Promise<{ stored: Stored; files: Files } | undefined> {
  const reading = (await database()).transaction(["projects", "versions", "contents"]);
  const stored = await reading.objectStore("projects").get(id);
  const versions = await reading.objectStore("versions").getAll(within(id));
  const version = versions.findLast((own) => began === undefined || own.began === began);
  if (!stored || !version) return undefined;
  const read = async ([path, key]: [string, string]): Promise<[string, Contents]> => {
    const held = known?.get(path);
    if (held && contentKeys.get(held) === key) return [path, held];
    const found = await reading.objectStore("contents").get([id, key]);
    if (!found) throw new Error(`the browser has lost ${path}; try an earlier version`);
    const contents = found instanceof Blob ? { id: key, size: found.size, source: found } : found;
    contentKeys.set(contents, key);
    return [path, contents];
  };
  const files = new Map(await Promise.all(version.files.map(read)));
  return { stored, files };
}

/** The version that is least missed: the one closest to the next, for its age. So old ones thin out. */
function spare(versions: Version[], now: number): Version | undefined {
  const worth = (own: Version, index: number) =>
    ((versions[index + 1]?.updated ?? now) - own.updated) / (now - own.updated + 1);
  const worths = versions.slice(0, -1).map(worth);
  return versions[worths.indexOf(Math.min(...worths))];
}

/** `stored` is the project as this tab last read or saved it. With `apart`, the last version stays as it is. */
export async function save(stored: Stored, files: Files, apart: boolean): Promise<Stored> {
  const writing = (await database()).transaction(["projects", "versions", "contents"], "readwrite", {
    durability: "strict",
  });
  const projects = writing.objectStore("projects");
  const versions = writing.objectStore("versions");
  const contents = writing.objectStore("contents");
  const { id } = stored;

  async function write(): Promise<Stored> {
    if (((await projects.get(id))?.revision ?? 0) !== stored.revision) throw new Overtaken();
    const held = new Set((await contents.getAllKeys(within(id))).map(([, key]) => key));
    const kept = await versions.getAll(within(id));
    const last = kept.at(-1);
    const bytes = [...files.values()].reduce((sum, contents) => sum + sizeOf(contents), 0);
    const now = Math.max(Date.now(), (last?.updated ?? 0) + 1);
    // What a large deletion removes stays in a version of its own.
    const goesOn = last && !apart && now - last.began < VERSION_MS && bytes > 0.7 * last.bytes;
    const version: Version = {
      project: id,
      began: goesOn ? (kept.pop()?.began ?? now) : now,
      updated: now,
      files: [],
      bytes,
    };

    for (const [path, file] of files) {
      const key = contentKeys.get(file) ?? newId();
      contentKeys.set(file, key);
      const value = file instanceof Uint8Array ? file : file.source;
      if (typeof value === "string") throw new Error(`${path} is in a folder that is out of reach`);
      if (!held.has(key)) await contents.put(value, [id, key]);
      version.files.push([path, key]);
    }
    await versions.put(version);
    kept.push(version);
    const dropped = kept.length > MOST_VERSIONS ? spare(kept, now) : undefined;
    if (dropped) await versions.delete([id, dropped.began]);
    const used = new Set(kept.flatMap((own) => (own === dropped ? [] : own.files.map(([, key]) => key))));
    for (const key of held) if (!used.has(key)) await contents.delete([id, key]);

    const saved = { ...stored, revision: stored.revision + 1, updated: now };
    await projects.put(saved);
    return saved;
  }

  const written = write().catch((error: unknown) => {
    if (!writing.error) writing.abort();
    throw error;
  });
  const [saved, done] = await Promise.allSettled([written, writing.done]);
  if (saved.status === "rejected") throw writing.error ?? saved.reason;
  if (done.status === "rejected") throw done.reason;
  return saved.value;
}

export async function remove(id: string): Promise<void> {
  const writing = (await database()).transaction(["projects", "versions", "contents", "thumbnails"], "readwrite");
  const whole = [...writing.objectStoreNames].map((name) =>
    writing.objectStore(name).delete(name === "versions" || name === "contents" ? within(id) : id),
  );
  await Promise.all([...whole, writing.done]);
}

export async function thumbnailOf(id: string): Promise<Uint8Array | undefined> {
  return (await database()).get("thumbnails", id);
}

export async function saveThumbnail(id: string, png: Uint8Array): Promise<void> {
  await (await database()).put("thumbnails", png, id);
}
