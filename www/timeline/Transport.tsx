import { Bug, Pause, Play, Repeat, SkipBack, SkipForward, StepBack, StepForward } from "lucide-preact";
import { enter } from "../console/log";
import { IconButton } from "../parts/IconButton";
import { looping, outline, playhead, playing, seek, togglePlaying } from "../state";
import { shownWidth } from "../viewer/screen";

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
}

function Position() {
  const { frames, fps } = outline.value;
  return (
    <span class="position">
      <b>{playhead.value}</b> / {frames - 1}
      <span>{clock(playhead.value / fps)}</span>
    </span>
  );
}

export function Transport() {
  const { width, height, fps, debugging } = outline.value;
  const preview = playing.value && shownWidth.value > 0 && shownWidth.value < width;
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
        {debugging !== undefined && (
          <IconButton
            icon={Bug}
            label="Callbacks"
            pressed={debugging}
            onClick={() => void enter(debugging ? "debug off" : "debug on")}
          />
        )}
      </div>
      <span class="format">
        {preview && `previewing ${shownWidth.value} wide · `}
        {width} × {height} · {Number(fps.toFixed(3))} fps
      </span>
    </div>
  );
}
