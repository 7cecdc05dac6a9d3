import {
  ArrowLeftRight,
  Bug,
  Globe,
  Pause,
  Play,
  Repeat,
  SkipBack,
  SkipForward,
  StepBack,
  StepForward,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { perform } from "../console/entries";
import { IconButton } from "../parts/IconButton";
import { looping, outline, pingPong, playhead, playing, seek, speed, togglePlaying } from "../state";
import { RendererMenu } from "../viewer/RendererMenu";

const SPEEDS = [
  [2, "2×"],
  [1, "1×"],
  [0.5, "½×"],
  [0.25, "¼×"],
  [0.125, "⅛×"],
] as const;

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
}

function Position() {
  const { frames, fps, width, height } = outline;
  return (
    <span class="position" title={`${width} × ${height} at ${Number(fps.toFixed(3))} frames a second`}>
      <b>{playhead.value}</b> / {frames - 1}
      <span>{clock(playhead.value / fps)}</span>
    </span>
  );
}

/** `children` are the timeline's own tools. */
export function Transport({ children }: { children: ComponentChildren }) {
  const { debugging, line_test } = outline;
  const toggle = (command: string, isOn: boolean) => () => void perform(`${command} ${isOn ? "off" : "on"}`);
  return (
    <div class="transport">
      <Position />
      <div role="group" aria-label="Playback">
        <IconButton icon={SkipBack} label="Go to the start" shortcut="Home" onClick={() => seek(0)} />
        <IconButton icon={StepBack} label="Step back" shortcut="←" onClick={() => seek(playhead.value - 1)} />
        <IconButton
          icon={playing.value ? Pause : Play}
          label={playing.value ? "Pause" : "Play"}
          shortcut="Space"
          onClick={togglePlaying}
        />
        <IconButton icon={StepForward} label="Step forward" shortcut="→" onClick={() => seek(playhead.value + 1)} />
        <IconButton icon={SkipForward} label="Go to the end" shortcut="End" onClick={() => seek(Infinity)} />
        <IconButton
          icon={Repeat}
          label="Loop"
          pressed={looping.value}
          onClick={() => (looping.value = !looping.value)}
        />
        <IconButton
          icon={ArrowLeftRight}
          label="Ping-pong"
          pressed={pingPong.value}
          onClick={() => (pingPong.value = !pingPong.value)}
        />
        <select
          aria-label="Speed"
          title="Speed of playback"
          value={speed.value}
          onChange={(event) => (speed.value = Number(event.currentTarget.value))}
        >
          {SPEEDS.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <div role="group" aria-label="Tools" class="tools">
        {children}
        <IconButton icon={Globe} label="Line test" pressed={line_test} onClick={toggle("line-test", line_test)} />
        {debugging !== undefined && (
          <IconButton icon={Bug} label="Callbacks" pressed={debugging} onClick={toggle("debug", debugging)} />
        )}
        <RendererMenu />
      </div>
    </div>
  );
}
