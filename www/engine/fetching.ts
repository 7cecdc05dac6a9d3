// Fetches what the core needs on first use. The core cannot wait, so neither does this.
import fontUrl from "../../assets/fonts/Inter-Medium.otf?url";

/** Gives nothing if the server cannot be reached. */
export function fetchNow(url: string): Uint8Array<ArrayBuffer> | undefined {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response as ArrayBuffer) : undefined;
}

export function flybyFont(): Uint8Array {
  const font = fetchNow(fontUrl);
  // The core cannot go on from here. An error of this type has its worker replaced, and the next one tries again.
  if (!font) throw new WebAssembly.RuntimeError("the font could not be fetched; check the connection");
  return font;
}
