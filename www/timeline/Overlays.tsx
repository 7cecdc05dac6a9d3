// A bar for each overlay and underlay, to move it and to trim it.
import type { ShotOutline } from "../../pkg/flyby";
import { perform } from "../console/entries";
import { outline, seek } from "../state";
import { dragToEdit } from "./dragging";
import { landmarks, pixelsAt, snapped } from "./geometry";

const ROW_PIXELS = 18;

/** It stays within the film. */
function moveLine(index: number, { frames }: ShotOutline, start: number): string {
  return `move-overlay ${index + 1} from ${Math.max(0, Math.min(start, outline.peek().frames - Math.min(frames, 2)))}`;
}

function trimLine(index: number, { start }: ShotOutline, last: number): string {
  return `move-overlay ${index + 1} to ${Math.max(start, Math.min(last, outline.peek().frames - 1))}`;
}

function startLine(index: number, { start, frames }: ShotOutline, first: number): string {
  return `move-overlay ${index + 1} from ${Math.max(0, Math.min(first, start + frames - 1))} to ${start + frames - 1}`;
}

function Bar({ overlay, index, row }: { overlay: ShotOutline; index: number; row: number }) {
  const last = overlay.start + overlay.frames - 1;
  function press(event: PointerEvent, line: typeof moveLine, frame: number): void {
    const marks = landmarks();
    dragToEdit(event, {
      entry: (by) => [line(index, overlay, snapped(frame + by, marks))],
      click: () => seek(overlay.start),
    });
  }
  function key(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || !(event.altKey || event.shiftKey)) return;
    event.preventDefault();
    void perform(() => {
      const now = outline.peek().overlays[index] ?? overlay;
      return event.altKey
        ? moveLine(index, now, now.start + by)
        : trimLine(index, now, now.start + now.frames - 1 + by);
    });
  }
  return (
    <button
      class="overlaid"
      aria-label={overlay.name}
      title={`${overlay.name}, from ${overlay.start} to ${last}`}
      style={{
        top: `${3 + row * ROW_PIXELS}px`,
        left: `${pixelsAt(overlay.start)}px`,
        width: `${pixelsAt(overlay.frames)}px`,
      }}
      onPointerDown={(event) => press(event, moveLine, overlay.start)}
      onKeyDown={key}
    >
      {index + 1}
      <i class="first" onPointerDown={(event) => press(event, startLine, overlay.start)} />
      <i onPointerDown={(event) => press(event, trimLine, last)} />
    </button>
  );
}

export function Overlays() {
  // Each goes in the first row where it covers no other.
  const rows: ShotOutline[][] = [];
  const bars = outline.overlays.map((overlay, index) => {
    const isApart = ({ start, frames }: ShotOutline) =>
      start + frames <= overlay.start || overlay.start + overlay.frames <= start;
    const free = rows.findIndex((row) => row.every(isApart));
    const row = free < 0 ? rows.length : free;
    rows[row] = [...(rows[row] ?? []), overlay];
    return <Bar key={index} overlay={overlay} index={index} row={row} />;
  });
  return (
    <div class="row" style={{ height: `${rows.length * ROW_PIXELS + 5}px` }}>
      <div class="name">
        <span>Overlays</span>
      </div>
      <div class="lane">{bars}</div>
    </div>
  );
}
