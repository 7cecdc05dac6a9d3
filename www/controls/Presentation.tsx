// The film on the whole screen, with its own controls. At the end, what is pending is what was before.
import { Pause, Play, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { drawing } from "../drawing/sheet";
import { IconButton } from "../parts/IconButton";
import { outline, playing, presenting, project, togglePlaying } from "../state";
import { station } from "../workshop/bench";
import { Controls } from "./Controls";
import { board } from "./board";
import * as connected from "./connections";

const leave = () => (presenting.value = false);

function key(event: KeyboardEvent): void {
  const isOwn = event.target instanceof Element && event.target.closest(".controls");
  if (event.key === "Escape") leave();
  else if (!event.defaultPrevented && !isOwn) connected.key(event);
}

function begin(): () => void {
  const { tried } = outline.peek();
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  drawing.value = false;
  station.value = undefined;
  document.body.classList.add("presenting");
  // Without a click, as from the listener, a browser refuses; the film then fills the window.
  document.documentElement.requestFullscreen().catch(() => undefined);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement ?? leave(), options);
  document.addEventListener("keydown", key, { signal: listening.signal });
  document.querySelector<HTMLElement>(".viewer canvas")?.focus();
  return () => {
    listening.abort();
    document.body.classList.remove("presenting");
    if (document.fullscreenElement) void document.exitFullscreen();
    if (JSON.stringify(outline.peek().tried) !== JSON.stringify(tried)) void project.change("setTried", { tried });
  };
}

export function Presentation() {
  useEffect(begin, []);
  return (
    <>
      <Controls widgets={board.value.film} />
      <div class="remote">
        <IconButton
          icon={playing.value ? Pause : Play}
          label={playing.value ? "Pause" : "Play"}
          onClick={togglePlaying}
        />
        <IconButton icon={X} label="End the presentation" shortcut="Escape" onClick={leave} />
      </div>
    </>
  );
}
