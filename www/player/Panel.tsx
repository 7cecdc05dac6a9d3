// The player's own controls, and those of its film, under its canvas.
import { type ReadonlySignal, effect, signal } from "@preact/signals";
import { Pause, Play, Volume2, VolumeX } from "lucide-preact";
import { render } from "preact";
import type { Widget } from "../../pkg/flyby";
import { List, type Operator } from "../controls/Widgets";
import { latestOnly } from "../engine/latest";
import type { Player } from "./api";
import STYLE from "./panel.css?inline";

/** In playback, a slider that follows its keys need not move more often than this. */
const PLAYING_MS = 100;

export interface Source {
  player: Player;
  /** It grows whenever the player's state has changed. */
  changes: ReadonlySignal<number>;
  hasSound: () => boolean;
  widgets: () => Promise<Widget[]>;
  operate: (widget: Widget, input?: number | string) => Promise<void>;
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function Transport({ player, changes, hasSound }: Source) {
  const { frame, frames, fps, playing, muted } = player;
  const time = `${clock(frame / fps)} / ${clock(Math.round(frames / fps))}`;
  return (
    <div class="transport" style={{ display: frames > 1 ? undefined : "none" }} data-changes={changes.value}>
      <button aria-label={playing ? "Pause" : "Play"} onClick={() => (playing ? player.pause() : player.play())}>
        {playing ? <Pause size={20} /> : <Play size={20} />}
      </button>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={time}
        max={frames - 1}
        value={frame}
        onInput={({ currentTarget }) => void player.seek(currentTarget.valueAsNumber)}
      />
      <time>{time}</time>
      {hasSound() && (
        <button aria-label="Mute" aria-pressed={muted} onClick={() => (player.muted = !muted)}>
          {muted ? <VolumeX size={20} /> : <Volume2 size={20} />}
        </button>
      )}
    </div>
  );
}

/** Shows the controls after a canvas, and gives the way to take them away. */
export function showPanel(
  canvas: HTMLCanvasElement,
  source: Source,
  parts: { transport: boolean; film: boolean },
): () => void {
  const widgets = signal<Widget[]>([]);
  const look = latestOnly(async () => {
    const found = await source.widgets().catch(() => widgets.peek());
    if (JSON.stringify(found) !== JSON.stringify(widgets.peek())) widgets.value = found;
    if (source.player.playing) await new Promise((wake) => setTimeout(wake, PLAYING_MS));
  });
  const stop = effect(() => void (parts.film && source.changes.value >= 0 && look(undefined)));
  // While the project is busy, a slider's values give way to its last.
  const slide = latestOnly(([widget, input]: [Widget, number | string]) => source.operate(widget, input));
  const operator: Operator = {
    operate: (widget, input) => (input === undefined ? source.operate(widget) : slide([widget, input])),
    lookAgain: () => look(undefined),
  };
  const Own = () => (
    <div class="own">
      <List widgets={widgets.value} operator={operator} />
    </div>
  );
  const host = document.createElement("div");
  const root = host.attachShadow({ mode: "open" });
  // A sheet that is adopted needs no leave from the page's content security policy.
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0]?.replaceSync(STYLE);
  render(
    <>
      {parts.transport && <Transport {...source} />}
      <Own />
    </>,
    root,
  );
  canvas.after(host);
  return () => {
    stop();
    render(null, root);
    host.remove();
  };
}
