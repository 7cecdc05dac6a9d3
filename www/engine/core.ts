// Starts the core in a worker, with the means to fetch its other parts when it first needs them.
import fontUrl from "../../assets/fonts/Inter-Medium.otf?url";
import init from "../../pkg/flyby";
import restUrl from "../../pkg/flyby_rest.wasm?url";
import { fetchNow } from "./fetching";

const prefetched = new Map<string, Uint8Array<ArrayBuffer> | undefined>();

/** Fetches the other parts in the background, so that they are at hand even if the server goes away. */
export function prefetchParts(): void {
  for (const url of [restUrl, fontUrl].filter((part) => !prefetched.has(part))) {
    prefetched.set(url, undefined);
    const keep = async (response: Response) =>
      response.ok && prefetched.set(url, new Uint8Array(await response.arrayBuffer()));
    fetch(url)
      .then(keep)
      .catch(() => prefetched.delete(url));
  }
}

function fetchPart(url: string, what: string): Uint8Array<ArrayBuffer> {
  const bytes = prefetched.get(url) ?? fetchNow(url);
  // The core cannot go on from here. An error of this type has its worker replaced, and the next one tries again.
  if (!bytes) throw new WebAssembly.RuntimeError(`${what} could not be fetched; check the connection`);
  return bytes;
}

export async function startCore(module: WebAssembly.Module): Promise<void> {
  const core = (await init({ module_or_path: module })) as unknown as WebAssembly.ModuleImports;
  Object.assign(globalThis, {
    flybyFont: () => fetchPart(fontUrl, "the font"),
    flybyLoadRest() {
      new WebAssembly.Instance(new WebAssembly.Module(fetchPart(restUrl, "a part of Flyby")), { core });
    },
  });
}
