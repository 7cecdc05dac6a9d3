// The cues as markers to drag, and the buttons that put time in and take it out.
import { BetweenHorizontalStart, Flag, Scissors } from "lucide-preact";
import type { CueOutline, ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { say } from "../console/log";
import { IconButton } from "../parts/IconButton";
import { singly } from "../parts/drag";
import { outline, playhead, seek, shot } from "../state";
import { dragToEdit } from "./dragging";
import { landmarks, pixelsAt, snapped } from "./geometry";

const seconds = (frames: number): string => `${Number((frames / outline.peek().fps).toFixed(4))}s`;

/** It stays within its shot, unless that grows with it. */
function moveLine({ name, frames, grows }: ShotOutline, cue: string, frame: number): string {
  return `move-cue ${cue} to ${Math.max(0, grows ? frame : Math.min(frame, frames - 1))} in ${word(name)}`;
}

function newCueLine(): string | undefined {
  const { start = 0, cues = [] } = { ...shot.peek() };
  const frame = playhead.peek() - start;
  const here = cues.find((cue) => cue.frame === frame);
  if (here) {
    say("note", `The cue ${here.name} is on this frame already.`);
    return undefined;
  }
  const scripts = outline.peek().scripts;
  let number = 1;
  while (scripts.some(({ text }) => new RegExp(`cue-${number}(?!\\d)`).test(text))) number++;
  return `cue cue-${number} ${seconds(frame)}`;
}

/** It takes a second, or as much as there is before the end. */
function removalLine(): string {
  const { fps, frames } = outline.peek();
  const length = Math.min(Math.round(fps), frames - Math.max(playhead.peek(), 1));
  return `remove-time ${seconds(Math.max(length, 1))} at ${seconds(playhead.peek())}`;
}

export function TimeTools() {
  return (
    <>
      <IconButton icon={Flag} label="Add a cue" onClick={singly(() => perform(newCueLine))} />
      <IconButton
        icon={BetweenHorizontalStart}
        label="Insert a second"
        onClick={() => void perform(() => `insert-time 1s at ${seconds(playhead.peek())}`)}
      />
      <IconButton icon={Scissors} label="Remove a second" onClick={singly(() => perform(removalLine))} />
    </>
  );
}

function Marker({ owner, cue: { name, frame, movable }, room }: { owner: ShotOutline; cue: CueOutline; room: number }) {
  const place = owner.start + frame;
  function press(event: PointerEvent): void {
    // The keys that hang on it move with it, so they would only draw it back.
    const marks = landmarks(() => true).filter((mark) => mark !== place);
    dragToEdit(event, {
      entry: (by) => [moveLine(owner, name, snapped(place + by, marks) - owner.start)],
      click: () => seek(place),
    });
  }
  function key(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Enter") seek(place);
    if (!by || !event.altKey) return;
    event.preventDefault();
    void perform(() => {
      const { shots, overlays } = outline.peek();
      const now = [...shots, ...overlays].find((own) => own.name === owner.name)?.cues.find((own) => own.name === name);
      return moveLine(owner, name, (now?.frame ?? frame) + by);
    });
  }
  return (
    <button
      class={movable ? "cue" : "cue fixed"}
      aria-label={`cue ${name}`}
      title={`${name}, at ${seconds(frame)} of ${owner.name}`}
      style={{ left: `${pixelsAt(place)}px`, maxWidth: `${Math.max(pixelsAt(room) - 2, 10)}px` }}
      onPointerDown={press}
      onKeyDown={key}
    >
      {name}
    </button>
  );
}

export function Cues() {
  const all = [...outline.shots, ...outline.overlays].flatMap((owner) =>
    owner.cues.map((cue) => ({ owner, cue, place: owner.start + cue.frame })),
  );
  if (all.length === 0) return null;
  // A name is cut short where it would cover the next marker.
  const roomAfter = (place: number) =>
    all.reduce((least, other) => (other.place > place ? Math.min(least, other.place - place) : least), outline.frames);
  return (
    <div class="row cues">
      <div class="name">
        <span>Cues</span>
      </div>
      <div class="lane">
        {all.map(({ owner, cue, place }) => (
          <Marker key={`${owner.name} ${cue.name}`} owner={owner} cue={cue} room={roomAfter(place)} />
        ))}
      </div>
    </div>
  );
}
