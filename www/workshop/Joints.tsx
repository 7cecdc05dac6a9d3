// The tree editor: each translate, rotate and scale of the frame, with handles in the viewer.
import { computed } from "@preact/signals";
import { apart, pathOf } from "../drawing/geometry";
import type { Point } from "../drawing/sheet";
import { outline, perFilm } from "../state";
import { Grip, Surface } from "./Grip";
import { type Handle, bench, onLine, placeOf, spelt } from "./bench";
import { AXES, Space, type Vector, moved, pointsOf } from "./space";

/** How far a handle stands from its joint, on a screen 1080 high. */
const ARM = 170;
const ORIGIN: Vector = [0, 0, 0];

const chosen = perFilm<string | undefined>(undefined);
const joints = computed(() =>
  bench.value.handles.filter(({ command }) => ["translate", "rotate", "scale"].includes(command)),
);
const current = computed(() => joints.value.find((joint) => placeOf(joint) === chosen.value));

const centreOf = (joint: Handle) => (joint.command === "translate" ? (pointsOf(joint, 3)[0] ?? ORIGIN) : ORIGIN);
const nudge = (joint: Handle, numbers: string) => onLine(joint, "nudge", `by ${numbers}`);
const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1]];
/** How many times `way` fits along a drag. */
const along = (by: Point, way: Point) => (by[0] * way[0] + by[1] * way[1]) / (way[0] ** 2 + way[1] ** 2);

interface Props {
  joint: Handle;
  space: Space;
}

/** An arm along each axis that does not point at the eye. `command` gets the arms' lengths that it is dragged by. */
function Arms({
  joint,
  space,
  verb,
  command,
}: Props & { verb: string; command: (axis: Vector, arms: number) => string }) {
  const centre = centreOf(joint);
  const from = space.screen(centre);
  return Object.entries(AXES).map(([name, axis]) => {
    const tip = space.screen(moved(centre, axis, ARM * space.grain(centre)));
    return (
      apart(tip, from) > ARM / 8 && (
        <g key={name} class={name}>
          <path class="arm" d={pathOf([from, tip])} />
          <Grip at={tip} label={`${verb} along ${name}`} command={(by) => command(axis, along(by, minus(tip, from)))} />
        </g>
      )
    );
  });
}

function Move({ joint, space }: Props) {
  const centre = centreOf(joint);
  const grain = space.grain(centre);
  const by = (offset: Vector) => nudge(joint, spelt(offset, grain));
  return (
    <>
      <Arms
        joint={joint}
        space={space}
        verb="Move"
        command={(axis, arms) => by(moved(ORIGIN, axis, arms * ARM * grain))}
      />
      <Grip at={space.screen(centre)} kind="chosen" label="Move" command={(drag) => by(space.offset(centre, drag))} />
    </>
  );
}

function Turn({ joint, space }: Props) {
  const name = joint.word ?? "z";
  const radius = ARM * space.grain(ORIGIN);
  const first = "xyz".indexOf(name) + 1;
  const [u = ORIGIN, v = ORIGIN] = [first, first + 1].map((index) => Object.values(AXES)[index % 3]);
  const at = (degrees: number) => {
    const angle = (((joint.numbers[0] ?? 0) + degrees) * Math.PI) / 180;
    return space.screen(moved(moved(ORIGIN, u, radius * Math.cos(angle)), v, radius * Math.sin(angle)));
  };
  let turned = 0;
  // Sliding downhill from the last angle keeps to one side of a ring that is seen edge-on, and counts whole turns.
  function follow([right, up]: Point): string {
    const off = (degrees: number) => apart(at(degrees), [at(0)[0] + right, at(0)[1] + up]);
    for (const step of [1, -1]) while (off(turned + step) < off(turned) - 1e-9) turned += step;
    return nudge(joint, String(turned));
  }
  return (
    <g class={name}>
      <path
        class="arm"
        d={pathOf([space.screen(ORIGIN), ...Array.from({ length: 61 }, (_, index) => at(index * 6))])}
      />
      <Grip at={at(0)} label="Turn" command={follow} />
    </g>
  );
}

function Scale({ joint, space }: Props) {
  const [x, y] = space.screen(ORIGIN);
  const way = [ARM * 0.6, ARM * 0.6] as Point;
  const factor = (arms: number) => Math.max(1 + arms, 0.02);
  const by = (factors: number[]) => nudge(joint, spelt(factors, 0.01));
  return (
    <>
      {joint.numbers.length === 3 && (
        <Arms
          joint={joint}
          space={space}
          verb="Scale"
          command={(axis, arms) => by(axis.map((part) => factor(arms * part)))}
        />
      )}
      <path class="net" d={`M${x} ${y}l${way.join(" ")}`} />
      <Grip
        at={[x + way[0], y + way[1]]}
        kind="chosen"
        label="Scale"
        command={(drag) => by(joint.numbers.map(() => factor(along(drag, way))))}
      />
    </>
  );
}

const HANDLES = { translate: Move, rotate: Turn, scale: Scale };

export function TreePane() {
  const shown = joints.value
    .map((joint) => ({ joint, space: new Space(joint) }))
    .filter(({ joint, space }) => space.shows(centreOf(joint)) && Number.isFinite(space.grain(centreOf(joint))));
  const own = shown.find(({ joint }) => joint === current.value);
  const Handles = own && HANDLES[own.joint.command as keyof typeof HANDLES];
  return (
    <Surface label="Joints" kind="over" aspect={outline.width / outline.height}>
      {shown.map(({ joint, space }) => (
        <Grip
          key={placeOf(joint)}
          at={space.screen(centreOf(joint))}
          kind="minor"
          label={joint.text}
          onClick={() => (chosen.value = placeOf(joint))}
        />
      ))}
      {Handles && <Handles {...own} />}
    </Surface>
  );
}

export function TreePalette() {
  return (
    <>
      <p>
        {joints.value.length === 0
          ? "This frame has no translate, rotate or scale on a line of its own."
          : "Choose a line, here or by its dot, and drag its handles. A drag elsewhere turns the camera."}
      </p>
      <ul class="joints" aria-label="Transforms">
        {joints.value.map((joint, index, all) => (
          <li key={placeOf(joint)} style={{ paddingLeft: 8 * joint.owners.length }}>
            {joint.owners.length > 0 && joint.owners.join() !== all[index - 1]?.owners.join() && (
              <b>{joint.owners.at(-1)}</b>
            )}
            <button
              class="quiet"
              title={placeOf(joint)}
              aria-pressed={joint === current.value}
              onClick={() => (chosen.value = placeOf(joint))}
            >
              {joint.text}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
