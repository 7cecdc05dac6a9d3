// Paints and carves a picture, with a live globe or terrain beside it.
import { computed, signal, useSignal } from "@preact/signals";
import { Gesture, perform, word } from "../console/entries";
import { type Sample, apart, pathOf, simplified } from "../drawing/geometry";
import type { Point } from "../drawing/sheet";
import { Amount } from "../parts/Amount";
import { Choice } from "../parts/Choice";
import { Swatch } from "../parts/Swatch";
import { drag } from "../parts/drag";
import { perFilm } from "../state";
import { HEIGHT, Surface, placeOn } from "./Grip";
import { Sketch } from "./Sketch";
import { type Image, bench, imageCalled, spelt, unused } from "./bench";

/** The longest step of a stroke on a globe. */
const MOST_DEGREES = 5;

const TIPS = [
  ["brush", "Colour"],
  ["lower", "Lower"],
  ["raise", "Raise"],
  ["crater", "Crater"],
] as const;

const chosen = perFilm<string | undefined>(undefined);
const traced = perFilm("");
const tip = signal<(typeof TIPS)[number][0]>("brush");
const color = signal("#e8743b");
const radius = signal(40);
const softness = signal(30);
const opacity = signal(100);
const depth = signal(20);
/** Degrees by which the live view has been turned, and raised. */
const view = signal<Point>([0, 30]);

const pictures = computed(() => bench.value.images.filter(({ kind }) => kind !== "file"));
const target = computed(() => pictures.value.find(({ name }) => name === chosen.value) ?? pictures.value.at(-1));
const aspectOf = ({ width, height }: Image) => width / height;

/** On a globe, paint goes from point to point by the shortest way, which is not the straight one on the map. */
function inShortSteps(points: Point[], longest: number): Point[] {
  return points.flatMap(([x, y], index) => {
    const [fromX, fromY] = points[index - 1] ?? [x, y];
    const steps = Math.max(1, Math.ceil(apart([x, y], [fromX, fromY]) / longest));
    const at = (share: number): Point => [fromX + (x - fromX) * share, fromY + (y - fromY) * share];
    return Array.from({ length: steps }, (_, step) => at((step + 1) / steps));
  });
}

/** `points` are on a surface of this aspect. They land at the same shares of the picture's width and height. */
function stroke(picture: Image, points: Point[], aspect: number): string {
  const [across, up] = picture.kind === "globe" ? [360, 180] : [HEIGHT * aspectOf(picture), HEIGHT];
  const numbers = (...all: number[]) => spelt(all, up / HEIGHT);
  const size = numbers((radius.value * up) / HEIGHT);
  const way =
    picture.kind === "globe" ? inShortSteps(points, (HEIGHT * Math.min(aspect, 2) * MOST_DEGREES) / 360) : points;
  const places = way.map(([x, y]) => numbers((x * across) / (HEIGHT * aspect), (y * up) / HEIGHT)).join("  ");
  const deep = depth.value / 100;
  const line = {
    brush: `brush ${size}  ${places} color ${color.value} soft ${softness.value / 100} opacity ${opacity.value / 100}`,
    lower: `carve ${size} ${deep}  ${places}`,
    raise: `carve ${size} ${-deep}  ${places}`,
    crater: `carve ${size} ${deep}  ${places} rim ${spelt([deep / 3], 0.001)}`,
  }[tip.value];
  return `paint ${word(picture.name)}\n${line}\nend`;
}

/** An image that takes strokes for the picture: the picture itself, or the one that the pantograph traces. */
function Easel({ label, shown, picture }: { label: string; shown: Image; picture: Image }) {
  const pointer = useSignal<Point>();
  const wet = useSignal("");
  function press(event: PointerEvent, surface: SVGSVGElement): void {
    const gesture = new Gesture();
    const samples = [] as Sample[];
    const extend = (now: PointerEvent) => {
      samples.push([...placeOn(surface, now), 1]);
      wet.value = pathOf(samples);
      const points = simplified(samples, Math.max(1, radius.value / 30)).map(([x, y]): Point => [x, y]);
      gesture.show(stroke(picture, points, aspectOf(shown)));
    };
    const end = (keep: boolean) => void gesture.end(keep).then(() => (wet.value = ""));
    extend(event);
    drag(event, { move: (_x, _y, now) => extend(now), end, click: () => end(true) });
  }
  const [x = 0, y = 0] = pointer.value ?? [];
  // A brush that is round on the globe is wider on the map, towards the poles.
  const widening = picture.kind === "globe" ? 1 / Math.max(Math.cos((y * Math.PI) / HEIGHT), 0.1) : 1;
  return (
    <Sketch label={label} lines={`lay ${word(shown.name)}`} aspect={aspectOf(shown)}>
      <Surface
        label={`${label} surface`}
        kind="easel"
        aspect={aspectOf(shown)}
        onPress={press}
        onHover={(place) => (pointer.value = place)}
      >
        <path class="net" d={wet.value} />
        {pointer.value && <ellipse class="net" cx={x} cy={y} rx={radius.value * widening} ry={radius.value} />}
      </Surface>
    </Sketch>
  );
}

function LiveView({ picture }: { picture: Image }) {
  const name = word(picture.name);
  const isRelief = tip.value !== "brush";
  const [azimuth, elevation] = view.value;
  const lines = [
    `orbit distance 3.3 azimuth ${azimuth} elevation ${elevation}`,
    `light sun (sind ${azimuth - 60}) 0.6 (cosd ${azimuth - 60})`,
    picture.kind === "globe"
      ? `${isRelief ? `color silver\nbump ${name} depth 0.03` : `texture ${name}`}\nplanet ambient 0.08`
      : `light sky intensity 0.15\n${isRelief ? `color silver\nterrain ${name} height 0.4 cells 250` : `texture ${name}\nterrain ${name} height 0 cells 1`}`,
  ];
  const turn = (event: PointerEvent) =>
    drag(event, { move: (right, down) => (view.value = [azimuth - right / 2, elevation + down / 2]) });
  return (
    <Sketch label="Live view" lines={lines.join("\n")} aspect={1}>
      <Surface label="Live view surface" kind="turning" aspect={1} onPress={turn}>
        {null}
      </Surface>
    </Sketch>
  );
}

export function PainterPane() {
  const picture = target.value;
  const original = imageCalled(traced.value);
  if (!picture) return <div class="pane empty">Start a picture to paint on.</div>;
  return (
    <div class="pane">
      {original && <Easel label="Traced image" shown={original} picture={picture} />}
      <Easel label="Picture" shown={picture} picture={picture} />
      <LiveView picture={picture} />
    </div>
  );
}

async function start(choice: string): Promise<void> {
  const image = imageCalled(/^copy (.*)/s.exec(choice)?.[1]);
  const isGlobe = image ? image.width === 2 * image.height : choice === "globe";
  const name = unused(image ? `${image.name}-painted` : choice);
  const shrink = Math.min(1, 2048 / Math.max(image?.width ?? 1, image?.height ?? 1));
  const [size, first] = image
    ? [spelt([image.width * shrink, image.height * shrink], 1), `lay ${word(image.name)}`]
    : [isGlobe ? "1024 512" : "512 512", "flood gray"];
  if (await perform(`picture ${word(name)} ${size}${isGlobe ? " globe" : ""}\n${first}\nend`)) chosen.value = name;
}

function usage({ name, kind }: Image): string {
  if (tip.value === "brush") return `"texture ${name}" before a solid`;
  return kind === "globe" ? `"bump ${name}" before a planet` : `"terrain ${name}"`;
}

export function PainterPalette() {
  const { images } = bench.value;
  const named = (all: Image[]) => all.map(({ name }) => [name, name] as const);
  const starts = [
    ["", "Start a picture…"],
    ["land", "Flat or terrain"],
    ["globe", "Globe"],
    ...images.map(({ name }) => [`copy ${name}`, `Copy of ${name}`] as const),
  ] as const;
  return (
    <>
      <Choice key={images.length} label="New" value="" choices={starts} onChange={(value) => void start(value)} />
      {target.value && (
        <>
          <Choice
            label="Picture"
            value={target.value.name}
            choices={named(pictures.value)}
            onChange={(name) => (chosen.value = name)}
          />
          <Choice
            label="Trace"
            value={traced.value}
            choices={[["", "Nothing"], ...named(images)]}
            onChange={(name) => (traced.value = name)}
          />
          <Choice label="Tip" value={tip.value} choices={TIPS} onChange={(value) => (tip.value = value)} />
          <Amount label="Radius" of={radius} least={2} most={300} />
          {tip.value === "brush" ? (
            <>
              <Amount label="Softness" of={softness} least={0} most={100} />
              <Amount label="Opacity" of={opacity} most={100} />
              <Swatch label="Paint colour" of={color} />
            </>
          ) : (
            <Amount label="Depth %" of={depth} most={60} />
          )}
          <p>Drag the live view to turn it. To use the picture, put {usage(target.value)} in the film.</p>
        </>
      )}
    </>
  );
}
