// Holds the project: runs its scripts and evaluates its frames.
import { expose, proxy } from "comlink";
import init, { Studio } from "../../pkg/flyby";
import { lifeline } from "./lifeline";
import { flybyRead } from "./readers";

Object.assign(globalThis, { flybyRead });

const api = {
  lifeline,

  async open(module: WebAssembly.Module) {
    await init({ module_or_path: module });
    return proxy(new Studio());
  },
};

export type ProjectApi = typeof api;
expose(api);
