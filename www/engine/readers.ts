// The large file readers, fetched when a script first needs one. The core cannot wait, so neither does this.
import { initSync, read } from "../../pkg/flyby_readers";
import url from "../../pkg/flyby_readers_bg.wasm?url";

let loaded = false;

function load(): void {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  initSync({ module: request.response as ArrayBuffer });
  loaded = true;
}

export function flybyRead(kind: string, bytes: Uint8Array): string {
  try {
    if (!loaded) load();
  } catch {
    return JSON.stringify({ Err: "its reader could not be fetched; check the connection, and edit to try again" });
  }
  return read(kind, bytes);
}
