// A drag that moves, turns or enlarges the selected things. Until it ends, only the picture knows of it.
import { signal } from "@preact/signals";
import type { Dragging, ThingBox } from "../../pkg/flyby";
import { perform } from "../console/entries";
import { drag } from "../parts/drag";
import { snapping } from "../timeline/geometry";
import { tell } from "../viewer/notice";
import { dragged, held } from "../viewer/still";
import { named } from "./actions";
import { type Guide, type Point, extentOf, middle, minus, placeOf, snapMove } from "./geometry";
import { boxes, lookAtBoxes, rowOf, selected } from "./selection";

const SNAP_PIXELS = 5;
/** A turn snaps to a multiple of the first from within the second. With Shift, it keeps to multiples of the third. */
const TURN_SNAP = [45, 3, 15] as const;
const LEAST_FACTOR = 0.02;

export const guides = signal<Guide[]>([]);

/** What follows a pointer from its press to its release. */
export interface Follower {
  move: (event: PointerEvent) => void;
  end: (keep: boolean) => void;
}

type Motion = Partial<Omit<Dragging, "things">>;

const short = (number: number) => Number(number.toFixed(3));

function entryFor({ things, by, degrees, factors, end }: Dragging): string | undefined {
  if (degrees !== 0) return `turn-things ${named(things)} by ${short(degrees)}`;
  if (factors[0] !== 1 || factors[1] !== 1)
    return `scale-things ${named(things)} by ${short(factors[0])} upward ${short(factors[1])}`;
  if (by[0] === 0 && by[1] === 0) return undefined;
  return `move-things ${named(things)} by ${short(by[0])} ${short(by[1])}${end === undefined ? "" : ` end ${end + 1}`}`;
}

const whole = (motion: Motion): Dragging => ({
  things: selected.peek(),
  by: [0, 0],
  degrees: 0,
  factors: [1, 1],
  end: undefined,
  ...motion,
});

/** Carries out a motion at once, as a key does. */
export function nudge(motion: Motion): void {
  void perform(entryFor(whole(motion)) ?? "");
}

export const selectedBoxes = (all: ThingBox[]): ThingBox[] =>
  all.filter(({ address }) => selected.value.includes(address));

/** `motionAt` gives the motion for a point of the picture. */
function following(motionAt: (point: Point, event: PointerEvent, unit: number) => Motion): Follower {
  let last: Dragging | undefined;
  async function finish(keep: boolean): Promise<void> {
    // The picture stays as it is until the script has the new numbers, or it would jump back for a moment.
    held.value = "ending";
    guides.value = [];
    const entry = keep && last && entryFor(last);
    if (entry) await perform(entry);
    await lookAtBoxes();
    if (held.peek() === "ending") [held.value, dragged.value] = [undefined, undefined];
  }
  return {
    move(event) {
      const [point, unit] = placeOf(event);
      held.value = last = whole(motionAt(point, event, unit));
    },
    end: (keep) => void finish(keep),
  };
}

/** Moves the selection from a point on. If none of it can move, it says why instead. */
export async function moving(start: Point): Promise<Follower> {
  await lookAtBoxes();
  const own = selectedBoxes(boxes.peek());
  const [reason] = own.flatMap(({ stays }) => stays ?? []);
  if (reason && own.every(({ stays }) => stays)) return { move: () => tell(reason), end: () => undefined };
  const extent = extentOf(own.flatMap(({ corners }) => corners));
  // The members of a group and what is plotted move with the selection, and would draw it back.
  const isStill = ({ address, corners, shows }: ThingBox) =>
    shows &&
    corners.length > 0 &&
    !selected.peek().includes(address) &&
    rowOf(address)?.within.length === 0 &&
    !rowOf(address)?.is_plotted;
  const others = boxes.peek().filter(isStill);
  return following((point, { shiftKey, ctrlKey, metaKey }, unit) => {
    const free = minus(point, start);
    const snaps = snapping.peek() && !ctrlKey && !metaKey;
    const [by, found] = snaps ? snapMove(extent, free, others, SNAP_PIXELS * unit) : [free, []];
    const still = Math.abs(free[0]) > Math.abs(free[1]) ? 1 : 0;
    guides.value = found.filter(({ axis }) => !shiftKey || axis !== still);
    return { by: shiftKey ? (by.with(still, 0) as Point) : by };
  });
}

export type Grip = "turn" | "corner" | "across" | "upward" | { end: number };

/** Follows a press on a handle of the outline that has these corners. */
export function pressHandle(press: PointerEvent, grip: Grip, corners: Point[], click: () => void): void {
  if (press.button !== 0) return;
  const [start] = placeOf(press);
  const [origin = start, right = start, far = start, top = start] = corners;
  const centre = middle(origin, far);
  const bearing = ([x, y]: Point) => (Math.atan2(y - centre[1], x - centre[0]) * 180) / Math.PI;
  /** The factor that takes the side or the corner along this way from the middle as far as the pointer has gone. */
  function factor(point: Point, way: Point): number {
    const along = (own: Point) => (own[0] * way[0] + own[1] * way[1]) / (way[0] ** 2 + way[1] ** 2 || 1);
    return Math.max(LEAST_FACTOR, 1 + along(minus(point, start)) * Math.sign(along(minus(start, centre))));
  }
  function turn(point: Point, isStepped: boolean): number {
    const slant = (Math.atan2(right[1] - origin[1], right[0] - origin[0]) * 180) / Math.PI;
    const free = ((bearing(point) - bearing(start) + 540) % 360) - 180;
    const nearest = (step: number) => Math.round((slant + free) / step) * step - slant;
    if (isStepped) return nearest(TURN_SNAP[2]);
    return snapping.peek() && Math.abs(nearest(TURN_SNAP[0]) - free) < TURN_SNAP[1]
      ? nearest(TURN_SNAP[0])
      : Math.round(free);
  }
  const distance = (corner: Point) => Math.hypot(...minus(corner, start));
  const [corner = start] = corners.toSorted((a, b) => distance(a) - distance(b));
  const follower = following((point, { shiftKey }) => {
    if (typeof grip === "object") return { by: minus(point, start), end: grip.end };
    if (grip === "turn") return { degrees: turn(point, shiftKey) };
    if (grip === "across") return { factors: [factor(point, minus(middle(right, far), centre)), 1] };
    if (grip === "upward") return { factors: [1, factor(point, minus(middle(top, far), centre))] };
    const both = factor(point, minus(corner, centre));
    return { factors: [both, both] };
  });
  drag(press, { move: (_x, _y, event) => follower.move(event), end: follower.end, click, isEager: true });
}
