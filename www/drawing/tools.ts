// What each tool does with a press. Every gesture ends as one command.
import { signal } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";
import { Gesture, perform, word } from "../console/entries";
import { say } from "../console/log";
import { drag } from "../parts/drag";
import { outline, perFilm, playhead, project } from "../state";
import { type Sample, apart, asLoop, bounds, evened, hit, holds, pathOf, simplified, steadied } from "./geometry";
import {
  type SheetStroke,
  type Point,
  type Tool,
  fillColor,
  onSheet,
  part,
  reach,
  selected,
  sheet,
  speller,
  target,
  unused,
  width,
} from "./sheet";
import { styleWords } from "./style";

/** The stroke that is being drawn, as an SVG path; the corners of an unfinished polygon; and a selection's rectangle. */
export const wet = signal("");
export const corners = perFilm<Point[]>([]);
export const marquee = signal<[Point, Point]>();

export interface Press {
  event: PointerEvent;
  start: Sample;
  /** The units of the screen in one pixel. */
  pixel: number;
  place: (event: PointerEvent) => Sample;
}

const flat = ([x, y]: Sample): Point => [x, y];
const numbers = (indices: number[]) => indices.map((index) => index + 1).join(" ");
const strokes = () => sheet.peek()?.strokes ?? [];

async function ink(lines: () => string): Promise<void> {
  const shown = wet.peek();
  await onSheet(() => target(true)(lines()));
  // It stays until the frame that has it is likely to be shown.
  setTimeout(() => wet.peek() === shown && (wet.value = ""), 150);
}

/** Collects every sample of a drag. `done` is not called after Escape. */
function trace(
  { event, start, place }: Press,
  moved: (all: Sample[]) => void,
  done: (all: Sample[], keep: boolean) => void,
): void {
  const all = [start];
  drag(event, {
    move(_x, _y, latest) {
      const coalesced = "getCoalescedEvents" in latest ? latest.getCoalescedEvents() : [];
      all.push(...(coalesced.length > 0 ? coalesced : [latest]).map(place));
      moved(all);
    },
    end: (keep) => done(all, keep),
    click: () => done(all, true),
  });
}

function freehand(press: Press, done: (points: Sample[], closed: boolean) => Promise<void>): void {
  trace(
    press,
    (all) => (wet.value = pathOf(all)),
    (all, keep) => {
      const steady = steadied(all, 6 * press.pixel);
      const loop = asLoop(steady, 10 * press.pixel);
      const points = simplified(loop ?? steady, press.pixel, width.peek());
      const closed = points.length > 3 && loop !== undefined;
      if (keep) void done(evened(closed ? points.slice(0, -1) : points), closed);
      else wet.value = "";
    },
  );
}

function pen(press: Press): void {
  freehand(press, (points, closed) => {
    const pressure =
      press.event.pointerType === "pen" ? ` pressure ${points.map((point) => point[2].toFixed(2)).join(" ")}` : "";
    return ink(
      () =>
        `stroke ${points.map(speller().point).join(" ")} smooth${closed ? " closed" : ""} ${styleWords(closed)}${pressure}`,
    );
  });
}

function path(press: Press): void {
  const { name, frame, next } = sheet.peek() ?? {};
  if (!name || next === undefined) {
    say("note", "A path leads to the next pose; move the playhead before one.");
    return;
  }
  freehand(press, async (points) => {
    const cel = word(unused(`${name}/path-${frame ?? 0}`));
    await perform(
      `into ${cel}\nstroke ${points.map(speller().point).join(" ")} smooth\nend\nput-pose ${word(name)} ${next} path ${cel}`,
    );
    wet.value = "";
  });
}

function shape(press: Press, kind: "line" | "arrow" | "circle"): void {
  const { start } = press;
  const preview = (end: Sample) => {
    const radius = apart(start, end);
    const [x, y] = start;
    const half = (to: number) => `A${radius} ${radius} 0 0 0 ${to} ${y}`;
    return kind === "circle" ? `M${x - radius} ${y}${half(x + radius)}${half(x - radius)}` : pathOf([start, end]);
  };
  trace(
    press,
    (all) => (wet.value = preview(all.at(-1) ?? start)),
    (all, keep) => {
      const line = () => {
        const end = all.at(-1) ?? start;
        const spell = speller();
        const words = kind === "circle" ? spell.length(apart(start, end)) : spell.point(end);
        return `${kind === "line" ? "stroke" : kind} ${spell.point(start)} ${words} ${styleWords(kind === "circle")}`;
      };
      if (keep && all.length > 1) void ink(line);
      else wet.value = "";
    },
  );
}

export function finishPolygon(closed: boolean): void {
  const points = corners.peek();
  corners.value = [];
  if (points.length > 1)
    void ink(() => `stroke ${points.map(speller().point).join(" ")}${closed ? " closed" : ""} ${styleWords(closed)}`);
}

/** A click on the first corner closes it, and one on the last leaves it open. */
function polygon({ start, pixel }: Press): void {
  const isOn = (corner: Point | undefined) => corner && apart(corner, start) < 10 * pixel;
  if (corners.peek().length > 2 && isOn(corners.peek()[0])) finishPolygon(true);
  else if (isOn(corners.peek().at(-1))) finishPolygon(false);
  else corners.value = [...corners.peek(), flat(start)];
}

/** A drag that changes strokes, shown as it goes. */
function reshape(press: Press, lines: (all: Sample[], end: Sample) => string | undefined, clicks = false): void {
  if (strokes().length === 0) return;
  const gesture = new Gesture();
  const wrap = target(false);
  const show = (all: Sample[]) => {
    const text = lines(all, all.at(-1) ?? press.start);
    if (text) gesture.show(wrap(text));
  };
  if (clicks) show([press.start]);
  trace(press, show, (_all, keep) => void gesture.end(keep));
}

function erase(press: Press): void {
  const lines = strokes();
  const gone = new Set<number>();
  let seen = 0;
  reshape(
    press,
    (all) => {
      for (; seen < all.length; seen++) {
        const from = all[seen - 1] ?? press.start;
        const to = all[seen] ?? press.start;
        const steps = Math.ceil(apart(from, to) / (6 * press.pixel)) + 1;
        for (let step = 1; step <= steps; step++) {
          const point = [0, 1].map(
            (at) => (from[at] ?? 0) + (((to[at] ?? 0) - (from[at] ?? 0)) * step) / steps,
          ) as Point;
          gone.add(hit(lines, point, 7 * press.pixel, seen === 0));
        }
      }
      gone.delete(-1);
      return gone.size > 0 ? `erase-strokes ${numbers([...gone])}` : undefined;
    },
    true,
  );
}

export const selectionBounds = (): [Point, Point] =>
  bounds(selected.value.flatMap((index) => sheet.value?.strokes[index]?.points ?? []));

export function handle(press: Press, kind: "turn" | "scale"): void {
  const [low, high] = selectionBounds();
  const spell = speller();
  const which = numbers(selected.peek());
  const centre: Point = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
  const bearing = ([x, y]: Sample) => (Math.atan2(y - centre[1], x - centre[0]) * 180) / Math.PI;
  reshape(press, (_all, end) => {
    const by =
      kind === "turn"
        ? (bearing(end) - bearing(press.start)).toFixed(1)
        : (apart(end, centre) / apart(press.start, centre)).toFixed(3);
    return `${kind}-strokes ${which} by ${by} about ${spell.point(centre)}`;
  });
}

/** The stroke at a point, or else the strokes around a bucket's fill there. */
function picked(point: Point, pixel: number): number[] {
  const found = hit(strokes(), point, 8 * pixel);
  const around = sheet.peek()?.areas.filter((area) => found < 0 && holds(area, point)) ?? [];
  const size = (line: SheetStroke) => apart(...bounds(line.points));
  const points = around.sort((a, b) => size(a) - size(b))[0]?.points ?? [];
  // The middle of a side lies along one stroke, where a corner may lie on two.
  const walls = points.slice(1).map(([x, y], index) => {
    const [fromX, fromY] = points[index] ?? [x, y];
    return hit(strokes(), [(x + fromX) / 2, (y + fromY) / 2], Infinity);
  });
  return [...new Set([found, ...walls])].filter((index) => index >= 0);
}

function select(press: Press): void {
  const { start, pixel, event } = press;
  const found = picked(flat(start), pixel);
  const before = event.shiftKey ? selected.peek() : [];
  if (found.length > 0) {
    if (found.some((index) => !selected.peek().includes(index))) selected.value = [...new Set([...before, ...found])];
    const spell = speller();
    const which = numbers(selected.peek());
    reshape(press, (_all, end) => `move-strokes ${which} by ${spell.offset([end[0] - start[0], end[1] - start[1]])}`);
    return;
  }
  selected.value = before;
  trace(
    press,
    (all) => {
      const [low, high] = (marquee.value = bounds([flat(start), flat(all.at(-1) ?? start)]));
      const isInside = ([x, y]: Point) => x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1];
      selected.value = [
        ...new Set([...before, ...strokes().flatMap(({ points }, index) => (points.some(isInside) ? [index] : []))]),
      ];
    },
    () => (marquee.value = undefined),
  );
}

/** Runs a command on the selected strokes, or on all if there are none. */
export async function applyToSelection(command: string, options = ""): Promise<void> {
  const hadSome = selected.peek().length > 0;
  // If an edit that came first has taken the selected strokes away, the command must not fall on all the others.
  await onSheet(() =>
    hadSome && selected.peek().length === 0 ? "" : target(false)(`${command} ${numbers(selected.peek())} ${options}`),
  );
}

/** A click that nothing encloses changes nothing. */
function bucket({ start, event }: Press): void {
  const paint = event.shiftKey ? "none" : fillColor.peek();
  const leaks = (warnings: Problem[]) => warnings.filter(({ message }) => message.includes("nothing encloses")).length;
  void onSheet(async () => {
    const entry = target(false)(`bucket ${speller().point(start)} ${paint}`);
    const warnings = await project.ask("warningsAfter", { entry, playhead: playhead.peek() });
    if (leaks(warnings) <= leaks(outline.peek().warnings)) return entry;
    say("note", "Nothing encloses that place. Close the gap, and click again.");
    return "";
  });
}

function cut({ start, pixel }: Press): void {
  void onSheet(() => {
    const found = hit(strokes(), flat(start), 10 * pixel, false);
    return found < 0 ? "" : target(false)(`cut-stroke ${found + 1} ${speller().point(start)}`);
  });
}

export function changeMatch(words: string): Promise<boolean> {
  const { name, matching } = sheet.peek() ?? {};
  return perform(`match-pose ${word(name ?? "")} ${matching?.frame ?? 0} ${words} part ${part.peek() + 1}`);
}

/** A click on a stroke of the earlier pose, and then on one of the later, pins them. */
function match({ start, pixel }: Press): void {
  const { earlier = [], later = [] } = sheet.peek()?.matching ?? {};
  const [from] = selected.peek();
  const to = hit(later, flat(start), 10 * pixel, false);
  if (from !== undefined && to >= 0) void changeMatch(`pair ${from + 1} ${to + 1}`);
  selected.value =
    from !== undefined && to >= 0 ? [] : [hit(earlier, flat(start), 10 * pixel, false)].filter((index) => index >= 0);
}

function push(press: Press, tip: string): void {
  const spell = speller();
  reshape(
    press,
    (all) =>
      `push-with ${tip} ${spell.length(reach.peek())} ${simplified(all, press.pixel).map(spell.point).join(" ")}`,
    true,
  );
}

function pull(press: Press, soft: boolean): void {
  const spell = speller();
  const slack = soft ? reach.peek() : 12 * press.pixel;
  const range = `${soft ? "reach" : "within"} ${spell.length(slack)}`;
  if (hit(strokes(), flat(press.start), slack, false) < 0) return;
  reshape(press, (_all, end) => `pull-point ${spell.point(press.start)} ${spell.point(end)} ${range}`);
}

export const TOOLS: Record<Tool, (press: Press) => void> = {
  pen,
  polygon,
  select,
  erase,
  cut,
  path,
  match,
  line: (press) => shape(press, "line"),
  arrow: (press) => shape(press, "arrow"),
  circle: (press) => shape(press, "circle"),
  bucket,
  pull: (press) => pull(press, press.event.shiftKey),
  "push-circle": (press) => push(press, "circle"),
  "push-square": (press) => push(press, "square"),
};
