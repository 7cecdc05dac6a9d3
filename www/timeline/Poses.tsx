// A row of poses for each sequence that a shot plays.
import { Gesture, perform, word } from "../console/entries";
import { chosen } from "../drawing/sheet";
import { drag } from "../parts/drag";
import { outline, seek } from "../state";
import { pixelsAt, pixelsPerFrame } from "./geometry";

interface Pose {
  name: string;
  start: number;
  frame: number;
}

const moving = ({ name, frame }: Pose, by: number, ripple: boolean) =>
  `move-pose ${word(name)} ${frame} to ${Math.max(0, frame + by)}${ripple ? " ripple" : ""}`;

function press(event: PointerEvent, pose: Pose): void {
  event.stopPropagation();
  const [gesture, scale] = [new Gesture(), pixelsPerFrame.value];
  drag(event, {
    move: (x, _y, { shiftKey }) => gesture.show(moving(pose, Math.round(x / scale), shiftKey)),
    end: (keep) => void gesture.end(keep),
    click() {
      chosen.value = pose.name;
      seek(pose.start + pose.frame);
    },
  });
}

function key(event: KeyboardEvent, pose: Pose): void {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by && !["Delete", "Backspace"].includes(event.key)) return;
  event.preventDefault();
  void perform(by ? moving(pose, by, event.shiftKey) : `delete-pose ${word(pose.name)} ${pose.frame}`);
}

export function Poses() {
  const { sequences } = outline.value;
  return [...new Set(sequences.map(({ name }) => name))].map((name) => (
    <div key={name} class="row">
      <div class="name">
        <button class="symbol" title={name} aria-label={`sequence ${name}`} onClick={() => (chosen.value = name)}>
          {name}
        </button>
      </div>
      <div class="lane">
        {sequences
          .filter((it) => it.name === name)
          .flatMap(({ start, poses }) =>
            poses.map(([frame, cels], index) => (
              <button
                key={`${start} ${index}`}
                class="handle pose"
                aria-label={`pose ${name} ${frame}`}
                title={`${cels} on frame ${frame}; with Shift, later poses move too`}
                style={{ left: `${pixelsAt(start + frame)}px` }}
                onPointerDown={(event) => press(event, { name, start, frame })}
                onKeyDown={(event) => key(event, { name, start, frame })}
              />
            )),
          )}
      </div>
    </div>
  ));
}
