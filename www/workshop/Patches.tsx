// The control nets of patches, and the points of polygons and lines, over the film's picture.
import { computed, signal } from "@preact/signals";
import { perform } from "../console/entries";
import { pathOf } from "../drawing/geometry";
import { Choice } from "../parts/Choice";
import { outline, perFilm } from "../state";
import { Grip, Surface } from "./Grip";
import { type Handle, bench, onLine, placeOf, spelt } from "./bench";
import { Space, pointsOf } from "./space";

/** With more nets than this, only the chosen one has handles. */
const MOST_AT_ONCE = 8;
const FOUR = [0, 1, 2, 3];

const chosen = perFilm("");
const smooth = signal(true);
const nets = computed(() =>
  bench.value.handles.filter(({ command }) => ["patch", "polygon", "line"].includes(command)),
);
const active = computed(() => {
  const own = nets.value.filter((net) => placeOf(net) === chosen.value);
  return own.length > 0 ? own : nets.value.slice(0, nets.value.length > MOST_AT_ONCE ? 1 : undefined);
});

function wires(net: Handle): string {
  const space = new Space(net);
  const points = pointsOf(net, 3);
  const runs =
    net.command === "patch"
      ? FOUR.flatMap((row) => [FOUR.map((index) => 4 * row + index), FOUR.map((index) => 4 * index + row)])
      : [[...points.keys(), ...(net.command === "polygon" ? [0] : [])]];
  const shown = (run: number[]) => run.map((index) => points[index]).filter((point) => point && space.shows(point));
  return runs.map((run) => pathOf(shown(run).map((point) => space.screen(point ?? [0, 0, 0])))).join("");
}

function Points({ net }: { net: Handle }) {
  const space = new Space(net);
  return pointsOf(net, 3).map(
    (point, index) =>
      space.shows(point) && (
        <Grip
          key={index}
          at={space.screen(point)}
          label={`Point ${index + 1} of line ${net.line}`}
          command={(by) => {
            const offset = spelt(space.offset(point, by), space.grain(point));
            return onLine(net, "move-point", `${index + 1} by ${offset}${smooth.value ? "" : " alone"}`);
          }}
        />
      ),
  );
}

export function PatchPane() {
  return (
    <Surface label="Control points" kind="over" aspect={outline.width / outline.height}>
      <path class="net" d={nets.value.map(wires).join("")} />
      {active.value.map((net) => (
        <Points key={placeOf(net)} net={net} />
      ))}
    </Surface>
  );
}

function addPatch(): void {
  const { flat } = bench.value;
  const point = (across: number, down: number) =>
    flat ? [across * 200 - 300, 300 - down * 200, 0] : [across - 1.5, 0, down - 1.5].map((part) => part / 2);
  void perform(`patch ${FOUR.flatMap((down) => FOUR.map((across) => point(across, down).join(" "))).join("  ")}`);
}

export function PatchPalette() {
  const choices = nets.value.map((net) => [placeOf(net), `${net.command}, ${placeOf(net)}`] as const);
  return (
    <>
      <Choice
        label="Handles"
        value={chosen.value}
        choices={[["", nets.value.length > MOST_AT_ONCE ? "The first" : "All"], ...choices]}
        onChange={(place) => (chosen.value = place)}
      />
      <label>
        <input type="checkbox" checked={smooth.value} onChange={() => (smooth.value = !smooth.value)} />
        Keep neighbours smooth
      </label>
      <p>
        {nets.value.length === 0
          ? "This frame draws no patch, polygon or line that has a line of its own."
          : "A point moves level with the screen. Drag elsewhere to turn the camera."}
      </p>
      <button onClick={addPatch}>Add a patch</button>
    </>
  );
}
