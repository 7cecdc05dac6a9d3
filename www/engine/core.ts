// Starts the core in a worker, with the means to fetch its other parts when it first needs them.
import init from "../../pkg/flyby";
import restUrl from "../../pkg/flyby_rest.wasm?url";
import { fetchNow, prefetch } from "./fetching";

export function prefetchRest(): void {
  prefetch(restUrl);
}

export async function startCore(module: WebAssembly.Module): Promise<void> {
  const core = (await init({ module_or_path: module })) as unknown as WebAssembly.ModuleImports;
  function flybyLoadRest() {
    const bytes = fetchNow(restUrl);
    // The core cannot go on from here. An error of this type has its worker replaced, and the next one tries again.
    if (!bytes) throw new WebAssembly.RuntimeError("a part of Flyby could not be fetched; check the connection");
    new WebAssembly.Instance(new WebAssembly.Module(bytes), { core });
  }
  Object.assign(globalThis, { flybyLoadRest });
}
