// The bundled fonts, each fetched when a character first needs it.
import * as fontReader from "../../pkg/flyby_font_reader";
import fontReaderUrl from "../../pkg/flyby_font_reader_bg.wasm?url";
import { fetchNow, isStarted, prefetch } from "./fetching";

const FOLDER = "../../assets/fonts/";
const URLS = import.meta.glob<string>("../../assets/fonts/*.{otf,woff2}", {
  query: "?url",
  import: "default",
  eager: true,
});

/** The page hears this, and has each font stored for use offline. */
const usedFonts = new BroadcastChannel("flyby used");

export function prefetchDefaultFont(): void {
  prefetch(URLS[`${FOLDER}Inter-Medium.otf`] ?? "");
}

export function flybyFont(file: string): Uint8Array | undefined {
  const url = new URL(URLS[FOLDER + file] ?? "", location.href).href;
  usedFonts.postMessage(url);
  return fetchNow(url);
}

export function flybyUnpackFont(file: Uint8Array): Uint8Array | undefined {
  return isStarted(fontReaderUrl, fontReader.initSync) ? fontReader.unpack(file) : undefined;
}
