import { effect } from "@preact/signals";
import { shownWidth } from "./viewer/screen";

/** Has the whole studio stored for use offline, once the first picture no longer needs the network. */
export function keepOffline(): void {
  if (!("serviceWorker" in navigator)) return;
  const stop = effect(() => {
    if (shownWidth.value === 0) return;
    stop();
    navigator.serviceWorker.register("./offline.js").catch(() => undefined);
  });
}
