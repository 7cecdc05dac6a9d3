// Traces an outline over a blueprint, to be extruded or revolved, and moves the corners of one that is there.
import { computed, signal } from "@preact/signals";
import { perform, word } from "../console/entries";
import { say } from "../console/log";
import { apart, pathOf } from "../drawing/geometry";
import type { Point } from "../drawing/sheet";
import { Choice } from "../parts/Choice";
import { drag } from "../parts/drag";
import { outline, perFilm } from "../state";
import { Grip, HEIGHT, Surface, placeOn } from "./Grip";
import { Sketch } from "./Sketch";
import { type Handle, bench, imageCalled, onLine, placeOf, spelt } from "./bench";
import { pointsOf } from "./space";

const isOutline = ({ command }: Handle) => command === "extrude" || command === "revolve";

/** The place of an outline in the script; empty for a new one. */
const chosen = perFilm("");
const selected = perFilm<number | undefined>(undefined);
const measuring = signal(false);
/** A new outline has a blueprint, that image's height in the model's units, and its corners on the surface. */
const image = perFilm("");
const height = perFilm<number | undefined>(undefined);
const corners = perFilm<Point[]>([]);
const ruler = signal<Point[]>([]);

const current = computed(() =>
  bench.value.handles.find((handle) => isOutline(handle) && placeOf(handle) === chosen.value),
);

/** What lies under the outline. Without a blueprint, the surface is large enough to hold it. */
const paper = computed(() => {
  const traced = current.value;
  const { handles, flat } = bench.value;
  if (!traced) return { name: imageCalled(image.value)?.name, high: height.value ?? (flat ? 800 : 2), x: 0, y: 0 };
  // A blueprint belongs to the first outline after it.
  const above = handles.findLast(
    (other) =>
      (other.command === "blueprint" || isOutline(other)) && other.file === traced.file && other.line < traced.line,
  );
  const plan = above?.command === "blueprint" ? above : undefined;
  const reach = 2 ** Math.ceil(Math.log2(Math.max(1e-6, ...traced.numbers.map(Math.abs)) * 2.2));
  const [high = reach, x = 0, y = 0] = plan?.numbers ?? [];
  return { name: plan?.word, high, x, y };
});

const unit = () => paper.value.high / HEIGHT;
const inUnits = ([x, y]: Point) => spelt([x * unit() + paper.value.x, y * unit() + paper.value.y], unit());

function Corners({ of }: { of: Handle }) {
  const { x, y } = paper.value;
  const points = pointsOf(of, 2).map(([across, up]): Point => [(across - x) / unit(), (up - y) / unit()]);
  const path = of.command === "extrude" ? [...points, ...points.slice(0, 1)] : points;
  const grain = unit();
  return (
    <>
      <path class="outline" d={pathOf(path)} />
      {path.slice(1).map(([toX, toY], index) => {
        const [fromX = 0, fromY = 0] = path[index] ?? [];
        const at: Point = [(fromX + toX) / 2, (fromY + toY) / 2];
        const add = () => void perform(onLine(of, "add-point", `${index + 1} at ${inUnits(at)}`));
        return <Grip key={index} at={at} kind="minor" label={`Add a corner after ${index + 1}`} onClick={add} />;
      })}
      {points.map((at, index) => (
        <Grip
          key={index}
          at={at}
          label={`Corner ${index + 1}`}
          kind={selected.value === index ? "chosen" : ""}
          command={(by) => onLine(of, "move-point", `${index + 1} by ${spelt([by[0] * grain, by[1] * grain], grain)}`)}
          onClick={() => (selected.value = index)}
        />
      ))}
    </>
  );
}

function measure(event: PointerEvent, surface: SVGSVGElement): void {
  const start = placeOn(surface, event);
  drag(event, {
    move: (_x, _y, now) => (ruler.value = [start, placeOn(surface, now)]),
    end(keep) {
      const answer = keep ? prompt("How long is that, in the model's units?")?.trim() : undefined;
      // A model has no unit of its own, so one that follows the number is taken as the model's.
      const length = parseFloat(answer?.replace(",", ".") ?? "");
      if (answer && !(length > 0)) say("error", `"${answer}" is not a length; start with a number, as in 30 cm.`);
      const traced = apart(start, ruler.value[1] ?? start);
      if (length > 0 && traced > 0) height.value = Number(((length * HEIGHT) / traced).toPrecision(4));
      ruler.value = [];
      measuring.value = false;
    },
  });
}

function press(event: PointerEvent, surface: SVGSVGElement): void {
  if (measuring.value) measure(event, surface);
  else if (!current.value) corners.value = [...corners.value, placeOn(surface, event)];
}

export function DigitiserPane() {
  const plan = imageCalled(paper.value.name);
  const { x, y } = paper.value;
  const film = outline;
  const aspect = plan ? plan.width / plan.height : 1;
  const left = -x / unit();
  const down = -y / unit();
  return (
    <div class="pane">
      <Sketch label="Blueprint" lines={plan ? `lay ${word(plan.name)}` : "flood #17304f"} aspect={aspect}>
        <Surface label="Blueprint surface" kind="easel" aspect={aspect} onPress={press}>
          <path class="net dashed" d={`M${left} ${-HEIGHT}V${HEIGHT}M${-HEIGHT * aspect} ${down}H${HEIGHT * aspect}`} />
          {current.value && <Corners of={current.value} />}
          <path class="outline" d={pathOf(corners.value) + pathOf(ruler.value)} />
          {corners.value.map((at, index) => (
            <Grip
              key={index}
              at={at}
              label={`Corner ${index + 1}`}
              onMove={(to) => (corners.value = corners.value.with(index, to))}
            />
          ))}
        </Surface>
      </Sketch>
      <Sketch label="Live view" aspect={film.width / film.height} />
    </div>
  );
}

async function finish(shape: "extrude" | "revolve"): Promise<void> {
  const { name, high } = paper.value;
  // A profile may be traced on either side of its axis.
  const traced = corners.value;
  const points = traced.map(([x, y]) => inUnits([shape === "revolve" ? Math.abs(x) : x, y])).join("  ");
  const solid = shape === "extrude" ? `extrude ${spelt([high / 8], unit())}  ${points}` : `revolve ${points}`;
  corners.value = [];
  if (!(await perform(`${name ? `blueprint ${word(name)} ${high}\n` : ""}${solid}`))) corners.value = traced;
}

function NewOutline() {
  const count = corners.value.length;
  return (
    <>
      <Choice
        label="Blueprint"
        value={image.value}
        choices={[["", "None"], ...bench.value.images.map(({ name }) => [name, name] as const)]}
        onChange={(name) => (image.value = name)}
      />
      <label class="field">
        <span>Height</span>
        <input
          type="number"
          step="any"
          value={paper.value.high}
          onChange={({ currentTarget: { valueAsNumber } }) =>
            (height.value = valueAsNumber > 0 ? valueAsNumber : undefined)
          }
        />
      </label>
      <p>
        {measuring.value
          ? "Drag along something whose length you know."
          : "Click each corner. A profile turns about the upright line."}
      </p>
      <div class="buttons">
        <button aria-pressed={measuring.value} onClick={() => (measuring.value = !measuring.value)}>
          Measure
        </button>
        <button disabled={count === 0} onClick={() => (corners.value = corners.value.slice(0, -1))}>
          Take back
        </button>
        <button disabled={count < 3} onClick={() => void finish("extrude")}>
          Extrude
        </button>
        <button disabled={count < 2} onClick={() => void finish("revolve")}>
          Revolve
        </button>
      </div>
    </>
  );
}

export function DigitiserPalette() {
  const traced = current.value;
  const outlines = bench.value.handles
    .filter(isOutline)
    .map((one) => [placeOf(one), `${one.command}, ${placeOf(one)}`] as const);
  const choose = (place: string) => ([chosen.value, selected.value, corners.value] = [place, undefined, []]);
  function remove(of: Handle, index = 0): void {
    selected.value = undefined;
    void perform(onLine(of, "delete-point", String(index + 1)));
  }
  return (
    <>
      <Choice
        label="Outline"
        value={traced ? chosen.value : ""}
        choices={[["", "New"], ...outlines]}
        onChange={choose}
      />
      {traced ? (
        <>
          <p>Drag a corner, or click to choose it. Click the middle of a side to add one.</p>
          <button disabled={selected.value === undefined} onClick={() => remove(traced, selected.value)}>
            Delete the corner
          </button>
        </>
      ) : (
        <NewOutline />
      )}
    </>
  );
}
