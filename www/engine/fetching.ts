// Fetches what the core needs on first use. The core cannot wait, so neither does this.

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
