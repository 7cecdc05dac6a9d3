// Lies over the picture: the outlines of what is selected, its handles, the guides, and the markers of lights.
import { RotateCcw, Sun } from "lucide-preact";
import type { ThingBox } from "../../pkg/flyby";
import { outline } from "../state";
import { canvasHeight } from "../viewer/screen";
import { dragged } from "../viewer/still";
import { WordEditor } from "./WordEditor";
import { HEIGHT, type Point, cornersOf, extentOf, frameWidth, middle, minus } from "./geometry";
import { type Grip, guides, nudge, pressHandle, selectedBoxes } from "./handling";
import { clickThrough, doubleClick, editing, marquee } from "./picking";
import { boxes, selected, titleOf } from "./selection";
import "./things.css";

/** In the page's pixels: the room around a thing, the least half of an outline, and the reach of the handle that turns. */
const PADDING = 5;
const LEAST_HALF = 16;
const TURN_REACH = 26;
const CORNER_NAMES = ["bottom left", "bottom right", "top right", "top left"];

const pathOf = (points: Point[]) => `M${points.join("L")}Z`;

/** The style that puts an element's middle at a point. It stays in the picture, so that it can always be reached. */
export function at([x, y]: Point) {
  const share = (own: number) => `${Math.max(0, Math.min(50 + 100 * own, 100))}%`;
  return { left: share(x / frameWidth()), top: share(-y / HEIGHT) };
}

/** The corners of an outline that stands clear of a box, so that its handles leave a small thing free. */
function padded(corners: Point[]): Point[] {
  const unit = HEIGHT / canvasHeight.value;
  const [origin = [0, 0], right = origin, far = origin, top = origin] = corners;
  const centre = middle(origin, far);
  const angle = Math.atan2(right[1] - origin[1], right[0] - origin[0]);
  const half = (corner: Point) =>
    Math.max(Math.hypot(...minus(corner, origin)) / 2 + PADDING * unit, LEAST_HALF * unit);
  const reach: Point = [half(right), half(top)];
  return cornersOf([minus([0, 0], reach), reach]).map(([x, y]) => [
    centre[0] + x * Math.cos(angle) - y * Math.sin(angle),
    centre[1] + x * Math.sin(angle) + y * Math.cos(angle),
  ]);
}

function keyOnHandle(event: KeyboardEvent, grip: Grip): void {
  const steps =
    ({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0) * (event.shiftKey ? 5 : 1);
  if (steps === 0) return;
  event.preventDefault();
  const factor = 1.03 ** steps;
  if (typeof grip === "object")
    nudge({ end: grip.end, by: /Up|Down/.test(event.key) ? [0, 4 * steps] : [4 * steps, 0] });
  else if (grip === "turn") nudge({ degrees: /Up|Down/.test(event.key) ? 3 * steps : -3 * steps });
  else nudge({ factors: [grip === "upward" ? 1 : factor, grip === "across" ? 1 : factor] });
}

function Handles({ own }: { own: ThingBox[] }) {
  const [only] = own.length === 1 ? own : [];
  const corners = only?.corners ?? cornersOf(extentOf(own.flatMap((box) => box.corners)));
  const outer = padded(corners);
  const [origin = [0, 0], right = origin, far = origin, top = origin] = outer;
  const handle = (grip: Grip, point: Point, label: string, isSpare = false) => (
    <button
      key={label}
      class={`handle ${typeof grip === "object" ? "end" : grip}`}
      style={at(point)}
      aria-label={label}
      title={label}
      tabIndex={isSpare ? -1 : 0}
      onPointerDown={(press) => pressHandle(press, grip, corners, () => void clickThrough(press))}
      onDblClick={(event) => void doubleClick(event)}
      onKeyDown={(event) => keyOnHandle(event, grip)}
    >
      {grip === "turn" && <RotateCcw size={11} />}
    </button>
  );
  if (only && only.ends.length > 0)
    return <>{only.ends.map((point, end) => handle({ end }, point, `Move end ${end + 1}`))}</>;
  if (only?.is_light || own.every(({ stays }) => stays)) return null;
  const upward = minus(top, origin);
  const reach = (TURN_REACH * HEIGHT) / canvasHeight.value / Math.hypot(...upward);
  const above = minus(middle(top, far), [-upward[0] * reach, -upward[1] * reach]);
  const below = minus(middle(origin, right), [upward[0] * reach, upward[1] * reach]);
  return (
    <>
      {outer.map((point, index) =>
        handle("corner", point, `Resize by the ${CORNER_NAMES[index] ?? ""} corner`, index > 0),
      )}
      {only?.stretches && handle("across", middle(right, far), "Change the width")}
      {only?.stretches && handle("upward", middle(top, far), "Change the height")}
      {handle("turn", above[1] > HEIGHT / 2 && below[1] > -HEIGHT / 2 ? below : above, "Turn")}
    </>
  );
}

export function Outlines() {
  const width = frameWidth();
  const resting = selectedBoxes(boxes.value);
  const moved = (box: ThingBox) => {
    const now = dragged.value?.find(({ address }) => address === box.address);
    return now && !box.stays ? { ...box, corners: now.corners, ends: now.ends } : box;
  };
  const own = resting.filter(({ corners }) => corners.length > 0).map(moved);
  const fillsFrame = resting.some(({ corners }) => corners.length === 0);
  const lights = boxes.value.filter(({ is_light, shows }) => is_light && shows).map(moved);
  return (
    <div class={fillsFrame ? "outlines whole" : "outlines"} style={{ "--aspect": outline.width / outline.height }}>
      <svg viewBox={`${-width / 2} ${-HEIGHT / 2} ${width} ${HEIGHT}`} aria-hidden="true">
        <g transform="scale(1 -1)">
          {own.map(({ address, corners, ends, shows }, index) => (
            <path
              key={index}
              class={shows && ends.length === 0 ? "outline" : "outline faint"}
              data-thing={address}
              data-middle={middle(...extentOf(corners)).join(" ")}
              d={pathOf(padded(corners))}
            />
          ))}
          {guides.value.map(({ axis, at: place }) => (
            <path
              key={axis}
              class="guide"
              d={axis ? `M${-width} ${place}H${width}` : `M${place} ${-HEIGHT}V${HEIGHT}`}
            />
          ))}
          {marquee.value && <path class="sweep" d={pathOf(cornersOf(marquee.value))} />}
        </g>
      </svg>
      {lights.map(({ corners }, index) => (
        <Sun key={index} class="lamp" size={20} style={at(middle(...extentOf(corners)))} />
      ))}
      {editing.value ? (
        <WordEditor key={editing.value.address} {...editing.value} />
      ) : (
        own.length > 0 && <Handles own={own} />
      )}
      <p class="unseen" role="status" aria-label="Selection">
        {selected.value.length > 0 && `Selected: ${selected.value.map(titleOf).join(", ")}`}
      </p>
    </div>
  );
}
