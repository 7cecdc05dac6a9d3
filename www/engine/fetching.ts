// Fetches what the core needs on first use. The core cannot wait, so neither does this.

type Bytes = Uint8Array<ArrayBuffer>;

const prefetched = new Map<string, Bytes | undefined>();
const started = new Set<string>();

/** Fetches a file in the background, so that it is at hand even if the server goes away. */
export function prefetch(url: string): void {
  if (prefetched.has(url)) return;
  prefetched.set(url, undefined);
  const keep = async (response: Response) =>
    response.ok && prefetched.set(url, new Uint8Array(await response.arrayBuffer()));
  fetch(url)
    .then(keep)
    .catch(() => prefetched.delete(url));
}

/** Gives nothing if the server cannot be reached. */
export function fetchNow(url: string): Bytes | undefined {
  const known = prefetched.get(url);
  if (known) return known;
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

/** Starts a wasm module unless that has been done, and returns whether it is ready. */
export function isStarted(url: string, start: (options: { module: Bytes }) => unknown): boolean {
  if (started.has(url)) return true;
  const module = fetchNow(url);
  if (!module) return false;
  start({ module });
  started.add(url);
  return true;
}
