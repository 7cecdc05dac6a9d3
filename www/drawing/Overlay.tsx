// Lies over the picture while drawing: takes the pointer, and shows onion skins, the selection and the matching.
import { useSignal } from "@preact/signals";
import { outline, playhead, seek } from "../state";
import { type Sample, labelPlaces, pathOf } from "./geometry";
import { type SheetStroke, type Point, color, onionSkins, reach, selected, sheet, tool, width } from "./sheet";
import {
  type Press,
  TOOLS,
  applyToSelection,
  corners,
  finishPolygon,
  handle,
  marquee,
  selectionBounds,
  wet,
} from "./tools";
import "./drawing.css";

const HEIGHT = 1080;
/** More numbers than this could not be read. */
const MOST_NUMBERED = 150;
const LABEL_ROOM = 44;

const joined = (lines: SheetStroke[]) => lines.map(({ points }) => pathOf(points)).join("");
const middle = ({ points }: SheetStroke): Point => {
  const [a = [0, 0], b = a] = points.slice((points.length - 1) >> 1);
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
};

function pressOn(svg: SVGSVGElement, event: PointerEvent): Press {
  const box = svg.getBoundingClientRect();
  const pixel = HEIGHT / box.height;
  const place = ({ clientX, clientY, pressure }: PointerEvent): Sample => [
    (clientX - box.left - box.width / 2) * pixel,
    (box.top + box.height / 2 - clientY) * pixel,
    // Half of a pen's range gives the chosen width.
    event.pointerType === "pen" ? Math.max(pressure * 2, 0.1) : 1,
  ];
  return { event, start: place(event), pixel, place };
}

function Box({ from: [low, high] }: { from: [Point, Point] }) {
  return <rect class="box" x={low[0]} y={low[1]} width={high[0] - low[0]} height={high[1] - low[1]} />;
}

function Selection() {
  const [low, high] = selectionBounds();
  if (!(low[0] <= high[0])) return null;
  const grip = (kind: "turn" | "scale", x: number, y: number) => (
    <circle
      class={`grip ${kind}`}
      aria-label={`${kind} the selection`}
      cx={x}
      cy={y}
      r={13}
      onPointerDown={(event) => {
        event.stopPropagation();
        if (event.currentTarget.ownerSVGElement) handle(pressOn(event.currentTarget.ownerSVGElement, event), kind);
      }}
    />
  );
  return (
    <>
      <Box
        from={[
          [low[0] - 14, low[1] - 14],
          [high[0] + 14, high[1] + 14],
        ]}
      />
      {grip("turn", (low[0] + high[0]) / 2, high[1] + 50)}
      {grip("scale", high[0] + 14, low[1] - 14)}
    </>
  );
}

/** Shows each stroke with its number and an arrowhead at its start. The numbers keep clear of those of the `others`. */
function Numbered({ lines, kind, others = [] }: { lines: SheetStroke[]; kind: string; others?: SheetStroke[] }) {
  const before = others.slice(0, MOST_NUMBERED);
  const own = lines.slice(0, MOST_NUMBERED);
  return (
    <g class={kind}>
      <path class="thin" d={joined(lines)} />
      {own.map(({ points: [[x, y] = [0, 0], [toX, toY] = [x + 1, y]] }, index) => (
        <path
          key={index}
          class="head"
          d="M-4 -10L22 0L-4 10Z"
          transform={`translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`}
        />
      ))}
      {labelPlaces([...before, ...own], LABEL_ROOM)
        .slice(before.length)
        .map(([x, y], index) => (
          <text key={index} transform="scale(1 -1)" x={x + 8} y={-y - 8}>
            {index + 1}
          </text>
        ))}
    </g>
  );
}

function Matching() {
  const { matching, strokes = [] } = sheet.value ?? {};
  if (!matching) return <Numbered lines={strokes} kind="earlier" />;
  const { earlier, later, pairs } = matching;
  return (
    <>
      {pairs.slice(0, MOST_NUMBERED).map(([from, to, reversed, pinned]) => {
        const ends = [earlier[from], later[to]].flatMap((line) => (line ? [middle(line)] : []));
        return (
          <path
            key={`${from} ${to}`}
            class={`link${pinned ? " pinned" : ""}${reversed ? " reversed" : ""}`}
            d={pathOf(ends)}
          />
        );
      })}
      <Numbered lines={earlier} kind="earlier" />
      <Numbered lines={later} kind="later" others={earlier} />
      <path class="selected" d={joined(selected.value.flatMap((index) => earlier[index] ?? []))} />
    </>
  );
}

function key(event: KeyboardEvent): void {
  const erases = ["Delete", "Backspace"].includes(event.key) && tool.value === "select" && selected.value.length > 0;
  if (erases) void applyToSelection("erase-strokes");
  else if (event.key === "Enter") finishPolygon(true);
  else if (event.key === "Escape") [corners.value, selected.value] = [[], []];
  else return;
  event.preventDefault();
}

export function Overlay() {
  const pointer = useSignal<Sample>();
  const across = (HEIGHT * outline.width) / outline.height;
  const { strokes = [], before = [], after = [], path = [] } = sheet.value ?? {};
  const [x = 0, y = 0] = pointer.value ?? [];
  const using = tool.value;
  const radius = reach.value;
  return (
    <svg
      class={`overlay ${using}`}
      role="application"
      aria-label="Drawing surface"
      tabindex={0}
      viewBox={`${-across / 2} ${-HEIGHT / 2} ${across} ${HEIGHT}`}
      style={{ "--aspect": across / HEIGHT }}
      onKeyDown={key}
      onPointerMove={(event) => (pointer.value = pressOn(event.currentTarget, event).start)}
      onPointerLeave={() => (pointer.value = undefined)}
      onPointerDown={(event) => {
        seek(playhead.value);
        if (event.button === 0 && event.isPrimary) TOOLS[using](pressOn(event.currentTarget, event));
      }}
    >
      <g transform="scale(1 -1)">
        {onionSkins.value && using !== "match" && (
          <g class="onion">
            <path class="thin earlier" d={joined(before)} />
            <path class="thin later" d={joined(after)} />
          </g>
        )}
        {["select", "pull", "erase", "cut"].includes(using) && <path class="thin guide" d={joined(strokes)} />}
        {using === "select" && (
          <path class="selected" d={joined(selected.value.flatMap((index) => strokes[index] ?? []))} />
        )}
        {using === "select" && <Selection />}
        {using === "match" && <Matching />}
        <path class="box" d={joined(path)} />
        {marquee.value && <Box from={marquee.value} />}
        <path
          class="wet"
          d={
            corners.value.length > 0
              ? pathOf([...corners.value, pointer.value ?? corners.value[0] ?? [0, 0]])
              : wet.value
          }
          stroke={color.value}
          stroke-width={width.value}
        />
        {pointer.value && using === "push-circle" && <circle class="box" cx={x} cy={y} r={radius} />}
        {pointer.value && using === "push-square" && (
          <Box
            from={[
              [x - radius, y - radius],
              [x + radius, y + radius],
            ]}
          />
        )}
      </g>
    </svg>
  );
}
