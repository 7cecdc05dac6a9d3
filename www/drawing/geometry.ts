// Hit tests, and the smoothing of a hand's stroke.
import type { SheetStroke, Point } from "./sheet";

/** x, y and pressure. */
export type Sample = [number, number, number];

export const apart = (a: Point | Sample, b: Point | Sample): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const pathOf = (points: (Point | Sample)[]): string =>
  points.map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

/** The distance to a segment, and the share of the way along it where that is least. */
function fromSegment(point: Point | Sample, a: Point | Sample, b: Point | Sample): [number, number] {
  const x = b[0] - a[0];
  const y = b[1] - a[1];
  const share = Math.max(0, Math.min(((point[0] - a[0]) * x + (point[1] - a[1]) * y) / (x * x + y * y || 1), 1));
  return [apart(point, [a[0] + x * share, a[1] + y * share]), share];
}

function distance({ points }: SheetStroke, point: Point): number {
  return points.reduce(
    (least, own, index) => Math.min(least, fromSegment(point, points[index - 1] ?? own, own)[0]),
    Infinity,
  );
}

export function holds({ points, filled }: SheetStroke, [x, y]: Point): boolean {
  const crosses = (a: Point, b: Point) =>
    a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0]);
  return filled && points.filter((own, index) => crosses(points.at(index - 1) ?? own, own)).length % 2 === 1;
}

/** The nearest stroke within `slack`, or else the topmost whose fill is there; or -1. */
export function hit(lines: SheetStroke[], point: Point, slack: number, fills = true): number {
  const distances = lines.map((line) => distance(line, point));
  const least = Math.min(...distances);
  return least <= slack ? distances.lastIndexOf(least) : lines.findLastIndex((line) => fills && holds(line, point));
}

export function bounds(points: Point[]): [Point, Point] {
  return points.reduce<[Point, Point]>(
    ([low, high], [x, y]) => [
      [Math.min(low[0], x), Math.min(low[1], y)],
      [Math.max(high[0], x), Math.max(high[1], y)],
    ],
    [
      [Infinity, Infinity],
      [-Infinity, -Infinity],
    ],
  );
}

/** The few samples that stay within `tolerance` of them all, in place and in width. */
export function simplified(samples: Sample[], tolerance: number, width = 0): Sample[] {
  const first = samples[0];
  const last = samples.at(-1);
  if (!first || !last || samples.length < 3) return samples;
  const errors = samples.map((sample) => {
    const [away, share] = fromSegment(sample, first, last);
    return Math.max(away, Math.abs(first[2] + (last[2] - first[2]) * share - sample[2]) * width);
  });
  const worst = errors.reduce((best, error, index) => (error > (errors[best] ?? 0) ? index : best), 0);
  if ((errors[worst] ?? 0) <= tolerance) return [first, last];
  const halves = [samples.slice(0, worst + 1), samples.slice(worst)].map((half) => simplified(half, tolerance, width));
  return halves.flatMap((half, index) => half.slice(index));
}

/** A stroke that comes back to its start, up to there. A hand seldom stops on the spot, so what overshoots is left out. */
export function asLoop(samples: Sample[], most: number): Sample[] | undefined {
  const [start] = samples;
  // An eye is smaller than the slack that a head needs.
  const slack = Math.min(most, samples.reduce((far, sample) => Math.max(far, apart(sample, start ?? sample)), 0) / 4);
  const left = samples.findIndex((sample) => start && apart(sample, start) > 3 * slack);
  if (!start || left < 0) return undefined;
  const away = samples.map((sample, index) => (index < left ? Infinity : apart(sample, start)));
  const back = away.indexOf(away.reduce((a, b) => Math.min(a, b)));
  const beginning = { points: samples.slice(0, back >> 1).map(([x, y]): Point => [x, y]), filled: false };
  const retraces = samples.slice(back).every(([x, y]) => distance(beginning, [x, y]) < 2 * slack);
  if (!((away[back] ?? Infinity) < (back + 1 < samples.length ? 1.5 : 1) * slack && retraces)) return undefined;
  // The last samples give way to a longer step, which takes up the miss without a kink.
  const end = samples.findLastIndex((sample, index) => index <= back && apart(sample, start) > 2 * slack);
  return [...samples.slice(0, end + 1), start];
}

/** For each line, a place on it for its number that is clear of the others' as far as can be. */
export function labelPlaces(lines: SheetStroke[], room: number): Point[] {
  const placed: Point[] = [];
  for (const { points } of lines) {
    const tried = [0.2, 0.35, 0.5, 0.65, 0.8, 0.95].map((share): Point => {
      const at = share * (points.length - 1);
      const [a = [0, 0], b = a] = points.slice(Math.floor(at));
      return [a[0] + (b[0] - a[0]) * (at % 1), a[1] + (b[1] - a[1]) * (at % 1)];
    });
    const clearance = (point: Point) => Math.min(room, ...placed.map((other) => apart(other, point)));
    placed.push(tried.reduce((best, candidate) => (clearance(candidate) > clearance(best) ? candidate : best)));
  }
  return placed;
}

/** Evens out the tremor of a hand, among samples no further off than `reach`. Ends stay put. */
export function steadied(samples: Sample[], reach: number): Sample[] {
  return samples.map((own, index) => {
    const span = Math.min(4, index, samples.length - 1 - index);
    const near = samples.slice(index - span, index + span + 1).filter((sample) => apart(sample, own) <= reach);
    return own.map((_, part) => near.reduce((sum, sample) => sum + (sample[part] ?? 0), 0) / near.length) as Sample;
  });
}

/** With more samples along long steps, or the curve through them would bulge there. */
export function evened(samples: Sample[]): Sample[] {
  const length = (index: number) => {
    const a = samples[index];
    const b = samples[index + 1];
    return a && b ? apart(a, b) : Infinity;
  };
  return samples.flatMap((own, index) => {
    const next = samples[index + 1];
    if (!next) return [own];
    const at = (share: number) =>
      own.map((number, part) => number + ((next[part] ?? number) - number) * share) as Sample;
    const before = length(index - 1) / length(index);
    const after = length(index + 1) / length(index);
    return [own, ...(before < 0.25 ? [at(before * 1.5)] : []), ...(after < 0.25 ? [at(1 - after * 1.5)] : [])];
  });
}
