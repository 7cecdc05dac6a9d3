// Holds the project: runs its scripts and evaluates its frames.
import { expose, proxy } from "comlink";
import init, { Studio } from "../../pkg/flyby";

let studio: Studio | undefined;

const api = {
  /** `files` has the first script first. */
  async open(module: WebAssembly.Module, files: Map<string, Uint8Array>) {
    await init({ module_or_path: module });
    studio?.free();
    studio = new Studio([...files.keys()], [...files.values()]);
    return proxy(studio);
  },
};

export type ProjectApi = typeof api;
expose(api);
