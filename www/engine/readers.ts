// The file readers, each fetched when a script first needs it.
import * as modelReaders from "../../pkg/flyby_model_readers";
import modelReadersUrl from "../../pkg/flyby_model_readers_bg.wasm?url";
import * as readers from "../../pkg/flyby_readers";
import readersUrl from "../../pkg/flyby_readers_bg.wasm?url";
import { fetchNow } from "./fetching";

const UNFETCHED = "its reader could not be fetched; check the connection, and edit to try again";

const loaded = new Set<string>();

/** Returns whether the module is ready. */
function load(url: string, start: (options: { module: Uint8Array<ArrayBuffer> }) => unknown): boolean {
  if (loaded.has(url)) return true;
  const module = fetchNow(url);
  if (!module) return false;
  start({ module });
  loaded.add(url);
  return true;
}

export function flybyRead(kind: string, bytes: Uint8Array): string {
  return load(readersUrl, readers.initSync) ? readers.read(kind, bytes) : JSON.stringify({ Err: UNFETCHED });
}

export function flybyReadModel(kind: string, bytes: Uint8Array, host: () => unknown): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!load(modelReadersUrl, modelReaders.initSync)) throw UNFETCHED;
  return modelReaders.read_model(kind, bytes, host);
}
