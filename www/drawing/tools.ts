// What each tool does with a press. Every gesture ends as one command.
import { signal } from "@preact/signals";
import { Gesture, perform, word } from "../console/entries";
import { say } from "../console/log";
import { drag } from "../parts/drag";
import { type Sample, apart, bounds, evened, hit, pathOf, simplified, steadied } from "./geometry";
import {
  type Point,
  type Tool,
  color,
  fillColor,
  filling,
  part,
  reach,
  selected,
  sheet,
  speller,
  target,
  unused,
  width,
} from "./sheet";

/** The stroke that is being drawn, as an SVG path; the corners of an unfinished polygon; and a selection's rectangle. */
export const wet = signal("");
export const corners = signal<Point[]>([]);
export const marquee = signal<[Point, Point]>();

export interface Press {
  event: PointerEvent;
  start: Sample;
  /** The units of the screen in one pixel. */
  pixel: number;
  place: (event: PointerEvent) => Sample;
}

const flat = ([x, y]: Sample): Point => [x, y];
const numbers = (indices: number[]) => indices.map((it) => it + 1).join(" ");
const strokes = () => sheet.peek()?.strokes ?? [];

function style(closed: boolean): string {
  return `color ${color.peek()} width ${speller().length(width.peek())}${closed && filling.peek() ? ` fill ${fillColor.peek()}` : ""}`;
}

async function ink(lines: string): Promise<void> {
  const shown = wet.peek();
  await perform(target(true)(lines));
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
      const points = simplified(steadied(all, 6 * press.pixel), press.pixel, width.peek());
      const closed = points.length > 3 && apart(press.start, points.at(-1) ?? press.start) < 10 * press.pixel;
      if (keep) void done(evened(closed ? points.slice(0, -1) : points), closed);
      else wet.value = "";
    },
  );
}

function pen(press: Press): void {
  freehand(press, (points, closed) => {
    const pressure =
      press.event.pointerType === "pen" ? ` pressure ${points.map((it) => it[2].toFixed(2)).join(" ")}` : "";
    return ink(
      `stroke ${points.map(speller().point).join(" ")} smooth${closed ? " closed" : ""} ${style(closed)}${pressure}`,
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
    const [radius, [x, y]] = [apart(start, end), start];
    const half = (to: number) => `A${radius} ${radius} 0 0 0 ${to} ${y}`;
    return kind === "circle" ? `M${x - radius} ${y}${half(x + radius)}${half(x - radius)}` : pathOf([start, end]);
  };
  trace(
    press,
    (all) => (wet.value = preview(all.at(-1) ?? start)),
    (all, keep) => {
      const [end, spell] = [all.at(-1) ?? start, speller()];
      const words = kind === "circle" ? spell.length(apart(start, end)) : spell.point(end);
      if (keep && all.length > 1)
        void ink(`${kind === "line" ? "stroke" : kind} ${spell.point(start)} ${words} ${style(kind === "circle")}`);
      else wet.value = "";
    },
  );
}

export function finishPolygon(closed: boolean): void {
  const points = corners.peek();
  corners.value = [];
  if (points.length > 1)
    void ink(`stroke ${points.map(speller().point).join(" ")}${closed ? " closed" : ""} ${style(closed)}`);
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
  const [gesture, wrap] = [new Gesture(), target(false)];
  const show = (all: Sample[]) => {
    const text = lines(all, all.at(-1) ?? press.start);
    if (text) gesture.show(wrap(text));
  };
  if (clicks) show([press.start]);
  trace(press, show, (_all, keep) => void gesture.end(keep));
}

function erase(press: Press): void {
  const [lines, gone] = [strokes(), new Set<number>()];
  let seen = 0;
  reshape(
    press,
    (all) => {
      for (; seen < all.length; seen++) {
        const [from, to] = [all[seen - 1] ?? press.start, all[seen] ?? press.start];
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
  bounds(selected.value.flatMap((it) => sheet.value?.strokes[it]?.points ?? []));

export function handle(press: Press, kind: "turn" | "scale"): void {
  const [[low, high], spell, which] = [selectionBounds(), speller(), numbers(selected.peek())];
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

function select(press: Press): void {
  const { start, pixel, event } = press;
  const [found, before] = [hit(strokes(), flat(start), 8 * pixel), event.shiftKey ? selected.peek() : []];
  if (found >= 0) {
    if (!selected.peek().includes(found)) selected.value = [...before, found];
    const [spell, which] = [speller(), numbers(selected.peek())];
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
  await perform(target(false)(`${command} ${numbers(selected.peek())} ${options}`));
  if (command === "erase-strokes") selected.value = [];
}

export function changeMatch(words: string): Promise<boolean> {
  const { name, matching } = sheet.peek() ?? {};
  return perform(`match-pose ${word(name ?? "")} ${matching?.frame ?? 0} ${words} part ${part.peek() + 1}`);
}

/** A click on a stroke of the earlier pose, and then on one of the later, pins them. */
function match({ start, pixel }: Press): void {
  const [{ earlier = [], later = [] } = {}, [from]] = [sheet.peek()?.matching, selected.peek()];
  const to = hit(later, flat(start), 10 * pixel, false);
  if (from !== undefined && to >= 0) void changeMatch(`pair ${from + 1} ${to + 1}`);
  selected.value =
    from !== undefined && to >= 0 ? [] : [hit(earlier, flat(start), 10 * pixel, false)].filter((it) => it >= 0);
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
  reshape(
    press,
    (_all, end) =>
      `pull-point ${spell.point(press.start)} ${spell.point(end)}${soft ? ` reach ${spell.length(reach.peek())}` : ""}`,
  );
}

export const TOOLS: Record<Tool, (press: Press) => void> = {
  pen,
  polygon,
  select,
  erase,
  path,
  match,
  line: (press) => shape(press, "line"),
  arrow: (press) => shape(press, "arrow"),
  circle: (press) => shape(press, "circle"),
  bucket: ({ start, event }) =>
    void perform(target(false)(`bucket ${speller().point(start)} ${event.shiftKey ? "none" : fillColor.peek()}`)),
  pull: (press) => pull(press, press.event.shiftKey),
  "push-circle": (press) => push(press, "circle"),
  "push-square": (press) => push(press, "square"),
};
