// One symbol's value against time, with a Bézier handle at each end of every stretch.
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { ShotOutline } from "../../pkg/flyby";
import { perform } from "../console/entries";
import { TrackName, addKey, keyAttributes, keysWithin, pressEmpty, trackNames } from "./Tracks";
import { dragToEdit } from "./dragging";
import { pixelsAt } from "./geometry";
import {
  type Key,
  type Place,
  type Track,
  changeLine,
  chosenTrack,
  inLastingOrder,
  keyDown,
  keyed,
  placeOf,
  pressKey,
} from "./selection";

const PADDING = 14;
/** A key dragged less than this up or down keeps its value. */
const SLACK = 4;
/** Beyond this many keys, handles would hide the curve. */
const MOST_HANDLED = 80;

type Range = [number, number];
type Valued = Key & { number: number };

const height = signal(120);
/** A drag keeps the range of values that it began with. */
const heldRange = signal<Range>();

const valued = (keys: Key[]) => keys.filter((key): key is Valued => key.number !== undefined);
/** The frame and value of the two handles on the way to a key. */
const handlesOf = (from: Valued, { frame, number, handles: [x1, y1, x2, y2] }: Valued): Range[] =>
  [[x1, y1] as const, [x2, y2] as const].map(([x, y]) => [
    from.frame + x * (frame - from.frame),
    from.number + y * (number - from.number),
  ]);

function rangeOf(tracks: Track[]): Range {
  const values = tracks.flatMap(({ keys, samples }) => {
    const own = valued(keys).flatMap((key, index, all) => [
      key.number,
      ...handlesOf(all[index - 1] ?? key, key).map(([, y]) => y),
    ]);
    return [...own, ...(samples ?? []).map(([, value]) => value)];
  });
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return most > least ? [least, most] : [least - 1, least + 1];
}

class Scale {
  readonly perPixel: number;

  constructor(readonly range: Range) {
    this.perPixel = (range[1] - range[0]) / Math.max(height.value - 2 * PADDING, 1);
  }

  y(value: number): number {
    return PADDING + (this.range[1] - value) / this.perPixel;
  }

  /** With no more digits than a pixel can tell. */
  spell(value: number): string {
    const unit = 10 ** Math.floor(Math.log10(this.perPixel));
    return String(Number((Math.round(value / unit) * unit).toPrecision(14)));
  }
}

interface Props {
  within: ShotOutline;
  track: Track;
  scale: Scale;
}

function Curve({ within, track, scale }: Props) {
  const point = ([frame, value]: Range) => `${pixelsAt(within.start + frame).toFixed(1)} ${scale.y(value).toFixed(1)}`;
  if (track.samples) return <path class="driven" d={`M${track.samples.map(point).join("L")}`} />;
  const keys = valued(track.keys);
  const first = keys[0];
  const last = keys.at(-1);
  if (!first || !last) return null;
  const stretches = keys.slice(1).map((key, index) => {
    const from = keys[index] ?? key;
    const start = point([from.frame, from.number]);
    const end = point([key.frame, key.number]);
    const [out, into] = handlesOf(from, key).map(point);
    if (key.law === "hold") return { curve: `L${point([key.frame, from.number])}L${end}`, arms: "" };
    const swung = key.swings?.map((share, step, { length }) =>
      point([
        from.frame + ((key.frame - from.frame) * step) / (length - 1),
        from.number + (key.number - from.number) * share,
      ]),
    );
    if (swung) return { curve: `L${swung.join("L")}`, arms: "" };
    return {
      curve: `C${out ?? ""} ${into ?? ""} ${end}`,
      arms: key.number === from.number ? "" : `M${start}L${out ?? ""}M${end}L${into ?? ""}`,
    };
  });
  const curve = `M${point([first.frame, first.number])}${stretches.map((stretch) => stretch.curve).join("")}`;
  const period = last.frame - first.frame;
  const rounds = track.loops && period > 0 ? Math.min(Math.ceil((within.frames - last.frame) / period), 200) : 0;
  const held = `M${point([0, first.number])}L${point([first.frame, first.number])}${rounds > 0 ? "" : `M${point([last.frame, last.number])}L${point([within.frames, last.number])}`}`;
  return (
    <svg x={pixelsAt(within.start)} width={pixelsAt(within.frames)} height="100%">
      <g transform={`translate(${-pixelsAt(within.start)})`}>
        <path class="held" d={held} />
        {Array.from({ length: Math.max(rounds, 0) }, (_, round) => (
          <path key={round} class="held" d={curve} transform={`translate(${pixelsAt(period * (round + 1))})`} />
        ))}
        {keys.length <= MOST_HANDLED && <path class="arms" d={stretches.map((stretch) => stretch.arms).join("")} />}
        <path d={curve} />
      </g>
    </svg>
  );
}

interface HandleProps {
  place: Place;
  from: Valued;
  to: Valued;
  side: 0 | 1;
  start: number;
  scale: Scale;
}

function Handle({ place, from, to, side, start, scale }: HandleProps) {
  const [frame, value] = handlesOf(from, to)[side] ?? [0, 0];
  function moved(frames: number, down: number): string {
    const x = Math.max(0, Math.min((frame + frames - from.frame) / (to.frame - from.frame), 1));
    const handles = to.handles.toSpliced(
      2 * side,
      2,
      x,
      (value - down * scale.perPixel - from.number) / (to.number - from.number),
    );
    return changeLine(place, `bezier ${handles.map((share) => Number(share.toFixed(2))).join(" ")}`);
  }
  return (
    <button
      class="handle"
      aria-label={`handle ${side + 1} of ${place.name} ${place.frame}`}
      style={{ left: `${pixelsAt(start + frame)}px`, top: `${scale.y(value)}px` }}
      onPointerDown={(press) => {
        const release = () => (heldRange.value = undefined);
        heldRange.value = scale.range;
        dragToEdit(press, { entry: (frames, down) => [moved(frames, down)], ended: release, click: release });
      }}
      onKeyDown={(event) => {
        const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
        if (x === undefined || y === undefined) return;
        event.preventDefault();
        void perform(
          moved(x * 0.05 * (to.frame - from.frame), (y * 0.05 * Math.abs(to.number - from.number)) / scale.perPixel),
        );
      }}
    />
  );
}

function Points({ within, track, scale }: Props) {
  const keys = valued(keysWithin(within, track));
  const parts = inLastingOrder([...keys.entries()], ([, { id }]) => id).map(([index, key]) => {
    const place = placeOf(within, track, key);
    const from = keys[index - 1];
    const hasHandles =
      from && from.number !== key.number && key.law !== "hold" && key.id !== undefined && keys.length <= MOST_HANDLED;
    const valueAt = (down: number) => scale.spell(key.number - down * scale.perPixel);
    return (
      <div key={key.id ?? `at ${key.frame}`}>
        {hasHandles &&
          ([0, 1] as const).map((side) => (
            <Handle key={side} place={place} from={from} to={key} side={side} start={within.start} scale={scale} />
          ))}
        <button
          {...keyAttributes(place, key)}
          style={{ left: `${pixelsAt(within.start + key.frame)}px`, top: `${scale.y(key.number)}px` }}
          onPointerDown={(press) => {
            heldRange.value = scale.range;
            pressKey(
              press,
              place,
              (down) => (Math.abs(down) < SLACK ? undefined : valueAt(down)),
              () => (heldRange.value = undefined),
            );
          }}
          onKeyDown={(event) =>
            keyDown(event, place, (value, steps) => scale.spell(value + 2 * steps * scale.perPixel))
          }
        />
      </div>
    );
  });
  return <>{parts}</>;
}

export function Curves() {
  const graph = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new ResizeObserver(() => (height.value = graph.current?.clientHeight ?? 0));
    if (graph.current) observer.observe(graph.current);
    return () => observer.disconnect();
  }, []);

  const name = trackNames.value.find((own) => own === chosenTrack.value) ?? trackNames.value[0] ?? "";
  const found = keyed.value.flatMap((within) =>
    within.tracks.filter((own) => own.name === name).map((track) => ({ within, track })),
  );
  const scale = new Scale(heldRange.value ?? rangeOf(found.map(({ track }) => track)));
  const isDrawn = Number.isFinite(scale.perPixel);
  const label = (value: number) =>
    found[0]?.track.is_date ? new Date((value - 2440587.5) * 864e5).toUTCString().slice(5, 16) : scale.spell(value);
  return (
    <div class="row curves">
      <div class="names">
        {trackNames.value.map((own) => (
          <TrackName key={own} name={own} chosen={own === name} />
        ))}
      </div>
      <div ref={graph} class="lane" onPointerDown={pressEmpty} onDblClick={(event) => name && addKey(event, name)}>
        {!isDrawn && (
          <p class="hint">
            {name ? `${name} is not a number, so it has no curve.` : "Keyed symbols have their curves here."}
          </p>
        )}
        {isDrawn && (
          <>
            {scale.range.map((value, index) => (
              <div key={index} class="level" style={{ top: `${scale.y(value)}px` }}>
                <span>{label(value)}</span>
              </div>
            ))}
            <svg aria-hidden>
              {found.map((own) => (
                <Curve key={own.within.name} {...own} scale={scale} />
              ))}
            </svg>
            {found.map((own) => (
              <Points key={own.within.name} {...own} scale={scale} />
            ))}
          </>
        )}
      </div>
    </div>
  );
}
