// The shots: to go to, trim and reorder.
import type { ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { counted } from "../parts/amounts";
import { outline, seek, shot } from "../state";
import { dragToEdit } from "./dragging";
import { countsFrames, landmarks, pixelsAt, roundTimes, snapped, spellTime, visible } from "./geometry";
import { selection } from "./selection";

const NEW_SHOT_SECONDS = 4;
const NUMBERS = "one two three four five six seven eight nine ten".split(" ");
const BLENDS = ["dissolve", "fade-in", "fade-out"];
const TRANSITIONS = ["ramp dissolve", "ramp", "ramp out"];

/** Goes to the first frame at which a shot has wholly come in. */
export function visitShot(name: string): void {
  const own = outline.peek().shots.find((other) => other.name === name);
  if (own) seek(own.start + Math.min(Math.max(own.transitions[0], own.transitions[1]), own.frames - 1));
}

const trimLine = (name: string, frames: number) => `trim-shot ${word(name)} ${Math.max(1, frames)}`;
const moveLine = (name: string, index: number) => `move-shot ${word(name)} ${index + 1}`;

function newShotLine(): string {
  const { shots } = outline;
  const nameOf = (number: number) => NUMBERS[number - 1] ?? `shot-${number}`;
  let number = shots.length + 1;
  while (shots.some(({ name }) => name === nameOf(number))) number++;
  return `shot ${nameOf(number)} ${NEW_SHOT_SECONDS}s`;
}

export async function addShot(): Promise<void> {
  if (await perform(newShotLine)) seek(outline.shots.at(-1)?.start ?? 0);
}

export async function deleteShot(name: string): Promise<void> {
  if (await perform(`delete-shot ${word(name)}`)) document.querySelector<HTMLElement>('[aria-label="Frame"]')?.focus();
}

function pressBody(press: PointerEvent, { name, start, frames }: ShotOutline): void {
  const others = outline.shots.filter((other) => other.name !== name);
  // It passes a shot when its leading edge passes that one's middle.
  const placeAt = (by: number) =>
    others.filter((other) => other.start + other.frames / 2 < start + by + (other.start > start ? frames : 0)).length;
  selection.value = [];
  dragToEdit(press, { entry: (by) => [moveLine(name, placeAt(by))], click: () => visitShot(name) });
}

function pressEdge(press: PointerEvent, { name, start, frames }: ShotOutline): void {
  const last = start + frames - 1;
  const { fps } = outline;
  const wholeSeconds = countsFrames.value
    ? []
    : Array.from({ length: 600 }, (_, second) => start + Math.round((second + 1) * fps) - 1);
  const marks = [...landmarks().filter((mark) => mark < last), ...wholeSeconds];
  dragToEdit(press, { entry: (by) => [trimLine(name, snapped(last + by, marks) - start + 1)] });
}

function pressBlend(press: PointerEvent, { name, start, frames, transitions }: ShotOutline, kind: number): void {
  const length = transitions[kind] ?? 0;
  const marks = roundTimes();
  const lengthAt = (by: number) =>
    kind === 2
      ? start + frames - snapped(start + frames - length + by, marks)
      : snapped(start + length + by, marks) - start;
  dragToEdit(press, {
    entry: (by) => [`blend-shot ${word(name)} ${BLENDS[kind] ?? ""} ${Math.max(0, lengthAt(by))}`],
    click: () => visitShot(name),
    ended: (keep) => keep && kind < 2 && visitShot(name),
  });
}

/** The handles of a shot's dissolve and fades. Where it starts with a cut, one waits to be drawn out. */
function Blends({ of }: { of: ShotOutline }) {
  const waiting = of.transitions[0] + of.transitions[1] > 0 ? -1 : Number(of.start === 0);
  return of.transitions.map(
    (frames, kind) =>
      (frames > 0 || kind === waiting) && (
        <i
          key={kind}
          class={`blend ${BLENDS[kind] ?? ""}`}
          title={`Drag for a ${BLENDS[kind]?.replace("-", " ") ?? ""}`}
          style={{ [kind === 2 ? "right" : "left"]: `${Math.max(0, pixelsAt(frames) - 6)}px` }}
          onPointerDown={(press) => pressBlend(press, of, kind)}
        />
      ),
  );
}

function keyDown(event: KeyboardEvent, { name }: ShotOutline): void {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
  const index = () => outline.shots.findIndex((shot) => shot.name === name);
  const moved = () => outline.shots[index() + by] && moveLine(name, index() + by);
  if (by && event.shiftKey) void perform(() => trimLine(name, (outline.shots[index()]?.frames ?? 0) + by));
  else if (by && event.altKey) void perform(moved);
  else if (event.key === "Delete" || event.key === "Backspace") void deleteShot(name);
  else if (event.key === "Enter") visitShot(name);
  else return;
  event.preventDefault();
}

export function Shots() {
  const [from, to] = visible.value;
  return (
    <>
      {outline.shots.map(
        (own) =>
          own.start <= to &&
          own.start + own.frames >= from && (
            <button
              key={own.name}
              class="shot"
              aria-label={`shot ${own.name}`}
              aria-current={own === shot.value}
              style={{ left: `${pixelsAt(own.start)}px`, width: `${pixelsAt(own.frames)}px` }}
              title={`${own.name}: ${counted(own.frames, "frame")} from ${own.start}`}
              onPointerDown={(press) => pressBody(press, own)}
              onKeyDown={(event) => keyDown(event, own)}
            >
              {own.transitions.map(
                (frames, kind) =>
                  frames > 0 && <i key={kind} class={TRANSITIONS[kind]} style={{ width: `${pixelsAt(frames)}px` }} />,
              )}
              <span>
                {own.name} <small>{spellTime(own.frames)}</small>
              </span>
              <Blends of={own} />
              <i class="edge" onPointerDown={(press) => pressEdge(press, own)} />
            </button>
          ),
      )}
    </>
  );
}
