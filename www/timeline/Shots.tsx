// The shots: to go to, trim and reorder.
import type { ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { counted } from "../parts/amounts";
import { outline, seek, shot } from "../state";
import { dragToEdit } from "./dragging";
import { landmarks, pixelsAt, snapped, visible } from "./geometry";
import { selection } from "./selection";

const NEW_SHOT_SECONDS = 2;
const TRANSITIONS = ["ramp dissolve", "ramp", "ramp out"];

const trimLine = (name: string, frames: number) => `trim-shot ${word(name)} ${Math.max(1, frames)}`;
const moveLine = (name: string, index: number) => `move-shot ${word(name)} ${index + 1}`;

function newShotLine(): string {
  const { shots, fps } = outline;
  let number = shots.length + 1;
  while (shots.some(({ name }) => name === `shot-${number}`)) number++;
  return `shot shot-${number} ${Math.max(1, Math.round(NEW_SHOT_SECONDS * fps))}`;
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
  dragToEdit(press, { entry: (by) => [moveLine(name, placeAt(by))], click: () => seek(start) });
}

function pressEdge(press: PointerEvent, { name, start, frames }: ShotOutline): void {
  const last = start + frames - 1;
  const marks = landmarks().filter((mark) => mark < last);
  dragToEdit(press, { entry: (by) => [trimLine(name, snapped(last + by, marks) - start + 1)] });
}

function keyDown(event: KeyboardEvent, { name, start }: ShotOutline): void {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
  const index = () => outline.shots.findIndex((shot) => shot.name === name);
  const moved = () => outline.shots[index() + by] && moveLine(name, index() + by);
  if (by && event.shiftKey) void perform(() => trimLine(name, (outline.shots[index()]?.frames ?? 0) + by));
  else if (by && event.altKey) void perform(moved);
  else if (event.key === "Delete" || event.key === "Backspace") void deleteShot(name);
  else if (event.key === "Enter") seek(start);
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
                {own.name} <small>{own.frames}</small>
              </span>
              <i class="edge" onPointerDown={(press) => pressEdge(press, own)} />
            </button>
          ),
      )}
    </>
  );
}
