// Points and boxes of the picture, in the units of a flat layer, and the guides that a drag snaps to.
import type { ThingBox } from "../../pkg/flyby";
import { outline } from "../state";

export type Point = [number, number];
/** The least and the greatest x and y. */
export type Extent = [Point, Point];

export const HEIGHT = 1080;
/** The margin that `frame` leaves, as a share of the frame's shorter side. */
const MARGIN = 0.06;

export const frameWidth = (): number => (HEIGHT * outline.width) / outline.height;

/** Where a pointer is in the picture, and how many units one of the page's pixels has. */
export function placeOf({ clientX, clientY }: MouseEvent): [Point, number] {
  const box = document.querySelector(".viewer canvas")?.getBoundingClientRect() ?? new DOMRect(0, 0, 1, 1);
  const unit = HEIGHT / box.height;
  return [[(clientX - box.left - box.width / 2) * unit, (box.top + box.height / 2 - clientY) * unit], unit];
}

export const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1]];
export const middle = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function extentOf(points: Point[]): Extent {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  return [
    [Math.min(...xs), Math.min(...ys)],
    [Math.max(...xs), Math.max(...ys)],
  ];
}

export const cornersOf = ([low, high]: Extent): Point[] => [low, [high[0], low[1]], high, [low[0], high[1]]];

export const overlaps = (a: Extent, b: Extent): boolean =>
  a[0][0] <= b[1][0] && b[0][0] <= a[1][0] && a[0][1] <= b[1][1] && b[0][1] <= a[1][1];

/** A line across the picture, upright if its axis is 0. */
export interface Guide {
  axis: 0 | 1;
  at: number;
}

/** The start, the middle and the end of an extent along an axis. */
const stops = ([low, high]: Extent, axis: 0 | 1) => [low[axis], (low[axis] + high[axis]) / 2, high[axis]];

/** Adjusts a move so that a side or the middle of what moves meets the like of the frame's margins or of another thing. */
export function snapMove(moving: Extent, by: Point, others: ThingBox[], reach: number): [Point, Guide[]] {
  const margin = MARGIN * Math.min(frameWidth(), HEIGHT);
  const half: Point = [frameWidth() / 2 - margin, HEIGHT / 2 - margin];
  const targets = [extentOf([minus([0, 0], half), half]), ...others.map(({ corners }) => extentOf(corners))];
  const guides: Guide[] = [];
  const along = (axis: 0 | 1) => {
    const own = stops(moving, axis);
    const misses = targets.flatMap((target) =>
      stops(target, axis).map((at, stop) => ({ at, miss: at - (own[stop] ?? 0) - by[axis] })),
    );
    const [best] = misses
      .filter(({ miss }) => Math.abs(miss) <= reach)
      .sort((a, b) => Math.abs(a.miss) - Math.abs(b.miss));
    if (best) guides.push({ axis, at: best.at });
    return by[axis] + (best?.miss ?? 0);
  };
  return [[along(0), along(1)], guides];
}
