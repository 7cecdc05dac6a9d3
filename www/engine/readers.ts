// The file readers, each fetched when a script first needs it.
import * as imageReaders from "../../pkg/flyby_image_readers";
import imageReadersUrl from "../../pkg/flyby_image_readers_bg.wasm?url";
import * as modelReaders from "../../pkg/flyby_model_readers";
import modelReadersUrl from "../../pkg/flyby_model_readers_bg.wasm?url";
import * as readers from "../../pkg/flyby_readers";
import readersUrl from "../../pkg/flyby_readers_bg.wasm?url";
import { isStarted } from "./fetching";

const UNFETCHED = "its reader could not be fetched; check the connection, and edit to try again";

export function flybyRead(kind: string, bytes: Uint8Array): string {
  return isStarted(readersUrl, readers.initSync) ? readers.read(kind, bytes) : JSON.stringify({ Err: UNFETCHED });
}

export function flybyReadModel(kind: string, bytes: Uint8Array, host: () => unknown): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!isStarted(modelReadersUrl, modelReaders.initSync)) throw UNFETCHED;
  return modelReaders.read_model(kind, bytes, host);
}

export function flybyReadImage(kind: string, bytes: Uint8Array): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!isStarted(imageReadersUrl, imageReaders.initSync)) throw UNFETCHED;
  return imageReaders.read_image(kind, bytes);
}

export function flybyReadArt(kind: string, request: Uint8Array): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!isStarted(readersUrl, readers.initSync)) throw UNFETCHED;
  return readers.read_art(kind, request);
}

export function flybyReadMolecule(kind: string, bytes: Uint8Array): Uint8Array {
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The core takes an Error for a trap.
  if (!isStarted(readersUrl, readers.initSync)) throw UNFETCHED;
  return readers.read_molecule(kind, bytes);
}

export function flybyBreaks(text: string): Uint32Array | undefined {
  return isStarted(readersUrl, readers.initSync) ? readers.breaks(text) : undefined;
}
