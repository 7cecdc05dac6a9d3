// From a handle's own space to the screen, which is 1080 high with y up, and back.
import type { Point } from "../drawing/sheet";
import type { Handle } from "./bench";

export type Vector = [number, number, number];

export const AXES: Record<string, Vector> = { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] };

export const moved = (from: Vector, way: Vector, amount: number): Vector =>
  from.map((part, axis) => part + (way[axis] ?? 0) * amount) as Vector;

export function pointsOf({ numbers }: Handle, size: number): Vector[] {
  return Array.from({ length: numbers.length / size }, (_, index) => {
    const [x = 0, y = 0, z = 0] = numbers.slice(index * size, (index + 1) * size);
    return [x, y, z];
  });
}

export class Space {
  readonly #pose: DOMMatrix;

  constructor(private readonly handle: Handle) {
    this.#pose = new DOMMatrix(handle.pose);
  }

  /** Screen units for one of the camera's. It is negative behind the camera. */
  #zoom([x, y, z]: Vector): number {
    const { focal } = this.handle;
    return focal === undefined ? 1 : focal / -this.#pose.transformPoint({ x, y, z }).z;
  }

  shows(point: Vector): boolean {
    return this.#zoom(point) > 0 && this.screen(point).every(Number.isFinite);
  }

  screen(point: Vector): Point {
    const [x, y, z] = point;
    const zoom = this.#zoom(point);
    const seen = this.#pose.transformPoint({ x, y, z });
    return [seen.x * zoom, seen.y * zoom];
  }

  /** The move, level with the screen, that shifts a point so far on it. */
  offset(point: Vector, [right, up]: Point): Vector {
    const zoom = this.#zoom(point);
    const { x, y, z } = this.#pose.inverse().transformPoint({ x: right / zoom, y: up / zoom, w: 0 });
    return [x, y, z];
  }

  /** How long a unit of the screen is at a point. */
  grain(point: Vector): number {
    return Math.hypot(...this.offset(point, [1, 0]));
  }
}
