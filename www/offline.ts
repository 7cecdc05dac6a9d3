import { effect } from "@preact/signals";
import { shownWidth } from "./viewer/screen";

/**
 * Has the studio stored for use offline, once the first picture no longer needs the network. A font, or the graphics
 * card's module, is stored once it is used.
 */
export function keepOffline(): void {
  if (!("serviceWorker" in navigator)) return;
  const used = new BroadcastChannel("flyby used");
  used.onmessage = ({ data }: MessageEvent<string>) =>
    void navigator.serviceWorker.ready.then(({ active }) => active?.postMessage(data));
  const stop = effect(() => {
    if (shownWidth.value === 0) return;
    stop();
    navigator.serviceWorker.register("./offline.js").catch(() => undefined);
  });
}
