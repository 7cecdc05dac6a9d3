// The drawing that the tools work on, and the commands that reach it.
import { computed, effect, signal } from "@preact/signals";
import type { Sheet } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { latestOnly } from "../engine/latest";
import { outline, perFilm, playhead, playing, project, shot } from "../state";

export type Point = [number, number];
export type SheetStroke = Sheet["strokes"][number];
export type Tool =
  | "pen"
  | "line"
  | "arrow"
  | "circle"
  | "polygon"
  | "bucket"
  | "select"
  | "erase"
  | "cut"
  | "pull"
  | "push-circle"
  | "push-square"
  | "path"
  | "match";

export const drawing = signal(false);
export const tool = signal<Tool>("pen");
const INKS = { light: "#ffffff", dark: "#16202e" };
export const color = signal(INKS.light);
export const fillColor = signal("#e8743b");
export const filling = signal(false);
/** The colour that a fill shades into, while `shading` is on. */
export const shadeColor = signal("#7a2f8f");
export const shading = signal(false);
export const width = signal(6);
export const dashing = signal<"solid" | "dashed" | "dotted">("solid");
export const cornering = signal<"round" | "sharp">("round");
/** The reach of the pulling and pushing tools, on a screen 1080 high. */
export const reach = signal(80);
export const onionSkins = signal(true);
/** A name that nothing has yet stands for a sequence that the next stroke starts. */
export const chosen = perFilm<string | undefined>(undefined);
export const part = perFilm(0);
/** Strokes, counted from 0. */
export const selected = signal<number[]>([]);
export const sheet = signal<Sheet>();

const look = latestOnly(async ([frame, name, index, matching]: [number, string | undefined, number, boolean]) => {
  const found = await project
    .ask("sheet", { chosen: name, part: index, matching, playhead: frame })
    .catch(() => undefined);
  // A choice from another shot gives way to what this one draws.
  if (found && name && !found.name && found.taken.includes(name)) chosen.value = undefined;
  sheet.value = found;
});

effect(() => {
  if (!drawing.value || playing.value || outline.revision === 0) sheet.value = undefined;
  else void look([playhead.value, chosen.value, part.value, tool.value === "match"]);
});

const place = computed(() => `${sheet.value?.name ?? ""} ${playhead.value} ${part.value} ${tool.value}`);
effect(() => {
  if (place.value) selected.value = [];
});

/**
 * Runs a command that is spelt from the sheet as it is when its turn comes, on the frame that is shown now. So a stroke
 * that follows another at once, or that was begun during playback, lands where it was drawn.
 */
export function onSheet(entry: () => string | Promise<string>): Promise<boolean> {
  const frame = playhead.peek();
  return perform(async () => {
    const matching = tool.peek() === "match";
    sheet.value = await project.ask("sheet", { chosen: chosen.peek(), part: part.peek(), matching, playhead: frame });
    return entry();
  });
}

/** The strokes that the selection counts in. */
let counted: SheetStroke[] = [];

// An undo or another editor may add or remove strokes, and the selection must stay on its own.
sheet.subscribe((now) => {
  const before = counted;
  const strokes = now?.strokes ?? [];
  counted = strokes;
  if (selected.peek().length === 0 || tool.peek() === "match") return;
  const shapes = strokes.map(({ points }) => points.join());
  const followed = (index: number) => {
    const shape = before[index]?.points.join() ?? "";
    const same = shapes[index] === shape ? index : shapes.indexOf(shape);
    return same < 0 && strokes.length === before.length ? index : same;
  };
  selected.value = selected
    .peek()
    .map(followed)
    .filter((index) => index >= 0);
});

export function unused(stem: string): string {
  let name = stem;
  let count = 1;
  while (sheet.peek()?.taken.includes(name)) name = `${stem}-${++count}`;
  return name;
}

/** The sequence and its frame, as the pose commands take them. */
export function poseWords(): string {
  const { name, frame } = sheet.peek() ?? {};
  return `${word(name ?? chosen.peek() ?? unused("drawing"))} ${frame ?? playhead.peek() - (shot.peek()?.start ?? 0)}`;
}

/** Wraps lines for the cel at the playhead. Where there is no pose they make one: `empty`, or a copy of the inbetween. */
export function target(empty: boolean): (lines: string) => string {
  const { name, cel, frame, fitted } = sheet.peek() ?? {};
  // A drawing that is fitted to the frame would shift as it grew.
  const held = fitted ? `hold-fit ${word(name ?? "")}\n` : "";
  const own =
    cel ??
    unused(`${name ?? chosen.peek() ?? unused("drawing")}/${frame ?? playhead.peek() - (shot.peek()?.start ?? 0)}`);
  const before = cel ? "" : `new-pose ${poseWords()} as ${word(own)}${empty ? " empty" : ""}\n`;
  return (lines) => `${held}${before}into ${word(own)}\n${lines}\nend`;
}

/** Spells places and lengths of the screen in the cel's own units, as they are when it is called. */
export function speller() {
  const matrix = new DOMMatrix(sheet.peek()?.name ? sheet.peek()?.to_cel : undefined);
  const scale = Math.sqrt(Math.abs(matrix.a * matrix.d - matrix.b * matrix.c));
  const decimals = Math.min(12, Math.max(0, Math.ceil(1 - Math.log10(scale))));
  const number = (value: number) => String(Number(value.toFixed(decimals)));
  const spell = ([x, y]: number[], w: number) => {
    const point = matrix.transformPoint({ x, y, w });
    return `${number(point.x)} ${number(point.y)}`;
  };
  return {
    point: (point: number[]) => spell(point, 1),
    offset: (offset: number[]) => spell(offset, 0),
    length: (length: number) => String(Number((length * scale).toPrecision(4))),
  };
}

/** Gives the pen an ink that shows on the picture's ground, unless the user has chosen another. */
export function suitInk(): void {
  const picture = document.querySelector<HTMLCanvasElement>(".viewer canvas")?.getContext("2d");
  if (!picture || !Object.values(INKS).includes(color.peek())) return;
  const [, green = 0] = picture.getImageData(0, 0, 1, 1).data;
  color.value = green > 160 ? INKS.dark : INKS.light;
}
