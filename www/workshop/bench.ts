// Which of the workshop's tools is out, and what the film has for them to work on.
import { effect, signal } from "@preact/signals";
import type { Workbench } from "../../pkg/flyby";
import { word } from "../console/entries";
import { latestOnly } from "../engine/latest";
import { outline, playhead, project } from "../state";

export type Handle = Workbench["handles"][number];
export type Image = Workbench["images"][number];
export type Station = "paint" | "digitise" | "patches" | "tree";

export const station = signal<Station>();
export const bench = signal<Workbench>({ images: [], handles: [], taken: [], flat: true });

const look = latestOnly(async (frame: number) => {
  bench.value = await project.ask("workbench", { playhead: frame }).catch(() => bench.peek());
});

effect(() => {
  if (station.value && outline.revision > 0) void look(playhead.value);
});

export function unused(stem: string): string {
  let name = stem;
  let count = 1;
  while (bench.peek().taken.includes(name)) name = `${stem}-${++count}`;
  return name;
}

export const imageCalled = (name: string | undefined): Image | undefined =>
  bench.value.images.find((image) => image.name === name);

export const placeOf = ({ file, line }: Handle): string => `${file}:${line}`;

/** An edit of the handle's line. */
export const onLine = ({ file, line }: Handle, command: string, words: string): string =>
  `${command} ${line} ${words} in ${word(file)}`;

/** Numbers with no more decimals than a hand can give, where a pixel is `grain` long. */
export function spelt(numbers: number[], grain: number): string {
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10(grain))));
  return numbers.map((number) => Number(number.toFixed(decimals))).join(" ");
}
