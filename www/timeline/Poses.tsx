// A row of poses for each sequence that a shot plays.
import { perform, word } from "../console/entries";
import { chosen } from "../drawing/sheet";
import { outline, seek } from "../state";
import { dragToEdit } from "./dragging";
import { pixelsAt } from "./geometry";
import { inLastingOrder } from "./selection";

interface Pose {
  name: string;
  start: number;
  frame: number;
  /** That of its line, which finds it again after any edit. */
  id: number | undefined;
}

const trackOf = ({ name, start }: Pose) =>
  outline.peek().sequences.find((sequence) => sequence.name === name && sequence.start === start);

/** Where it is now. */
const located = (pose: Pose): Pose => ({
  ...pose,
  frame: trackOf(pose)?.poses.find(([, , id]) => id !== undefined && id === pose.id)?.[0] ?? pose.frame,
});

/** What spells a move of a pose from where it is now. It stays in a shot that does not grow. */
function mover(pose: Pose): (by: number, ripple: boolean) => string {
  const { name, frame } = pose;
  const { room = Infinity, poses = [] } = trackOf(pose) ?? {};
  return (by, ripple) => {
    const most = Math.max(0, room - 1 - (ripple ? (poses.at(-1)?.[0] ?? frame) : frame));
    return `move-pose ${word(name)} ${frame} to ${Math.max(0, frame + Math.min(by, most))}${ripple ? " ripple" : ""}`;
  };
}

function press(event: PointerEvent, pose: Pose): void {
  const moved = mover(pose);
  dragToEdit(event, {
    entry: (frames, _down, { shiftKey }) => [moved(Math.round(frames), shiftKey)],
    click() {
      chosen.value = pose.name;
      seek(pose.start + pose.frame);
    },
  });
}

/** The plain arrows step the playhead, as after a click anywhere else. */
function key(event: KeyboardEvent, pose: Pose): void {
  const by = event.altKey ? { ArrowLeft: -1, ArrowRight: 1 }[event.key] : undefined;
  if (!by && !["Delete", "Backspace"].includes(event.key)) return;
  event.preventDefault();
  void perform(() =>
    by ? mover(located(pose))(by, event.shiftKey) : `delete-pose ${word(pose.name)} ${located(pose).frame}`,
  );
}

export function Poses() {
  const { sequences } = outline;
  return [...new Set(sequences.map(({ name }) => name))].map((name) => (
    <div key={name} class="row">
      <div class="name">
        <button class="symbol" title={name} aria-label={`sequence ${name}`} onClick={() => (chosen.value = name)}>
          <span>{name}</span>
        </button>
      </div>
      <div class="lane">
        {sequences
          .filter((sequence) => sequence.name === name)
          .flatMap(({ start, poses }) =>
            inLastingOrder(poses, ([, , id]) => id).map(([frame, cels, id], index) => (
              <button
                key={`${start} ${index}`}
                class="handle pose"
                aria-label={`pose ${name} ${frame}`}
                title={`${cels} on frame ${frame}; with Shift, later poses move too`}
                style={{ left: `${pixelsAt(start + frame)}px` }}
                onPointerDown={(event) => press(event, { name, start, frame, id })}
                onKeyDown={(event) => key(event, { name, start, frame, id })}
              />
            )),
          )}
      </div>
    </div>
  ));
}
