// The core, compiled once. Every worker makes its own instance of it.
import url from "../../pkg/flyby_bg.wasm?url";

export const compiled: Promise<WebAssembly.Module> = WebAssembly.compileStreaming(fetch(url));
