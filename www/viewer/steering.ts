// Drags, pinches, the wheel and keys in the viewer move the camera. Each gesture is pending until it ends.
import type { Tried } from "../../pkg/flyby";
import { commit } from "../console/entries";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { latestOnly } from "../engine/latest";
import { drag } from "../parts/drag";
import { playhead, presenting, project } from "../state";

/** The wheel and the keys have no release, so their gesture ends after this long without them. */
const REST_MS = 350;
const KEY_STEP = 0.02;

type Pair = [number, number];
const apart = (a: Pair, b: Pair) => Math.hypot(a[0] - b[0], a[1] - b[1]) + 1;
const still = () => ({ orbit: [0, 0] as Pair, pan: [0, 0] as Pair, zoom: 1 });

/** What has not been sent yet. */
let owed = still();
let idle = Promise.resolve();
let refused = false;
let rest: ReturnType<typeof setTimeout> | undefined;
/** What was pending before the gesture. That is not the gesture's to write or to drop. */
let before: Tried[] | undefined;
const touches = new Map<number, Pair>();

const send = latestOnly(async () => {
  const { orbit, pan, zoom } = owed;
  owed = still();
  try {
    await project.change("steer", { orbit, pan, zoom, playhead: playhead.peek() });
  } catch (error) {
    if (!refused) say("note", describe(error));
    refused = true;
  }
});

/** `x` and `y` are shares of the picture's height, to the right and down. */
function steer(kind: "orbit" | "pan", x: number, y: number, zoom = 1): void {
  before ??= project.outline.peek().tried;
  owed[kind] = [owed[kind][0] + x, owed[kind][1] - y];
  owed.zoom *= zoom;
  clearTimeout(rest);
  idle = send(undefined);
}

async function finish(keep: boolean): Promise<void> {
  await idle;
  refused = false;
  const earlier = before;
  before = undefined;
  // An audience leaves the script alone.
  if (!earlier || presenting.peek()) return;
  const isOld = (tried: Tried) => earlier.some((old) => JSON.stringify(old) === JSON.stringify(tried));
  const own = project.outline.peek().tried.filter((tried) => !isOld(tried));
  await (keep ? commit(own.map(({ name }) => name)) : project.change("setTried", { tried: earlier }));
}

function finishSoon(): void {
  rest = setTimeout(() => void finish(true), REST_MS);
}

export function press(event: PointerEvent): void {
  const height = (event.currentTarget as HTMLElement).clientHeight;
  const { pointerId: id, button, shiftKey } = event;
  touches.set(id, [event.clientX, event.clientY]);
  const lift = (keep: boolean) => touches.delete(id) && touches.size === 0 && void finish(keep);
  drag(event, {
    move(_x, _y, { clientX, clientY }) {
      const last = touches.get(id) ?? ([clientX, clientY] as Pair);
      const other = [...touches].find(([other]) => other !== id)?.[1];
      const x = (clientX - last[0]) / height;
      const y = (clientY - last[1]) / height;
      touches.set(id, [clientX, clientY]);
      if (other) steer("pan", x / 2, y / 2, apart([clientX, clientY], other) / apart(last, other));
      else steer(button !== 0 || shiftKey ? "pan" : "orbit", x, y);
    },
    end: lift,
    click: () => touches.delete(id),
  });
}

export function wheel(event: WheelEvent): void {
  event.preventDefault();
  // A pinch on a trackpad comes as small turns of the wheel with Ctrl.
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30) * (event.ctrlKey ? 5 : 1);
  steer("pan", 0, 0, Math.exp(-Math.max(-300, Math.min(pixels, 300)) / 800));
  finishSoon();
}

/** The plain arrows step the film, so the camera takes them with Alt. */
export function key(event: KeyboardEvent): void {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] as
    Pair | undefined;
  const zoom = { "+": 1.1, "=": 1.1, "-": 1 / 1.1 }[event.key];
  if (!(move && event.altKey) && (!zoom || event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  steer(event.shiftKey ? "pan" : "orbit", (move?.[0] ?? 0) * KEY_STEP, (move?.[1] ?? 0) * KEY_STEP, zoom);
  finishSoon();
}
