// The file readers, each fetched when a script first needs it. The core cannot wait, so neither does this.
import * as modelReaders from "../../pkg/flyby_model_readers";
import modelReadersUrl from "../../pkg/flyby_model_readers_bg.wasm?url";
import * as readers from "../../pkg/flyby_readers";
import readersUrl from "../../pkg/flyby_readers_bg.wasm?url";

const UNFETCHED = "its reader could not be fetched; check the connection, and edit to try again";

const loaded = new Set<string>();

/** Returns whether the module is ready. */
function load(url: string, start: (options: { module: ArrayBuffer }) => unknown): boolean {
  if (loaded.has(url)) return true;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.responseType = "arraybuffer";
    request.send();
    start({ module: request.response as ArrayBuffer });
    loaded.add(url);
    return true;
  } catch {
    return false;
  }
}

export function flybyRead(kind: string, bytes: Uint8Array): string {
  return load(readersUrl, readers.initSync) ? readers.read(kind, bytes) : JSON.stringify({ Err: UNFETCHED });
}

export function flybyReadModel(kind: string, bytes: Uint8Array, host: () => unknown): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!load(modelReadersUrl, modelReaders.initSync)) throw UNFETCHED;
  return modelReaders.read_model(kind, bytes, host);
}
