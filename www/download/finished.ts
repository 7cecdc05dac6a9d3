// Finished frames, with the hash of their passes: the browser's render log. A frame that is lost is only rendered again.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Bytes } from "../engine/render.worker";

/** The rest of the browser's quota is for projects, and for the download itself. */
const MOST_SHARE = 0.5;

interface Schema extends DBSchema {
  frames: { key: number; value: { hash: string; png: Bytes }; indexes: { hash: string } };
  about: { key: "set"; value: string };
}

let opened: Promise<IDBPDatabase<Schema>> | undefined;

async function attempt<T>(task: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T | undefined> {
  try {
    opened ??= openDB<Schema>("flyby-frames", 1, {
      upgrade(database) {
        database.createObjectStore("frames").createIndex("hash", "hash");
        database.createObjectStore("about");
      },
    });
    return await task(await opened);
  } catch {
    return undefined;
  }
}

/** Drops the frames of any other set, and those past the film's end. */
export async function beginSet(set: string, frames: number): Promise<void> {
  await attempt(async (database) => {
    await database.delete("frames", IDBKeyRange.lowerBound((await database.get("about", "set")) === set ? frames : 0));
    await database.put("about", set, "set");
  });
}

export async function isFinished(hash: string): Promise<boolean> {
  return (await attempt((database) => database.getKeyFromIndex("frames", "hash", hash))) !== undefined;
}

export async function finished(hash: string): Promise<Bytes | undefined> {
  return (await attempt((database) => database.getFromIndex("frames", "hash", hash)))?.png;
}

/** Returns whether there was room. */
export async function keep(frame: number, hash: string, png: Bytes): Promise<boolean> {
  const kept = await attempt(async (database) => {
    const { usage = 0, quota = 0 } = await navigator.storage.estimate();
    return usage + png.length < quota * MOST_SHARE && (await database.put("frames", { hash, png }, frame)) === frame;
  });
  return kept ?? false;
}
