// The handle that every modeller drags. Its command is shown as it moves, and is one edit at the end.
import type { ComponentChildren } from "preact";
import { Gesture } from "../console/entries";
import type { Point } from "../drawing/sheet";
import { drag } from "../parts/drag";

export const HEIGHT = 1080;

/** Where a pointer is on a surface, which is 1080 high with y up. */
export function placeOn(surface: Element, { clientX, clientY }: MouseEvent): Point {
  const { left, top, width, height } = surface.getBoundingClientRect();
  return [((clientX - left - width / 2) * HEIGHT) / height, ((top + height / 2 - clientY) * HEIGHT) / height];
}

interface SurfaceProps {
  label: string;
  aspect: number;
  kind: string;
  onPress?: (event: PointerEvent, surface: SVGSVGElement) => void;
  onHover?: (place: Point | undefined) => void;
  children: ComponentChildren;
}

export function Surface({ label, aspect, kind, onPress, onHover, children }: SurfaceProps) {
  return (
    <svg
      class={`surface ${kind}`}
      role="application"
      aria-label={label}
      viewBox={`${(-HEIGHT * aspect) / 2} ${-HEIGHT / 2} ${HEIGHT * aspect} ${HEIGHT}`}
      style={{ "--aspect": aspect }}
      onPointerDown={(event) => event.button === 0 && event.isPrimary && onPress?.(event, event.currentTarget)}
      onPointerMove={(event) => onHover?.(placeOn(event.currentTarget, event))}
      onPointerLeave={() => onHover?.(undefined)}
    >
      <g transform="scale(1 -1)">{children}</g>
    </svg>
  );
}

interface Props {
  at: Point;
  label: string;
  kind?: string;
  /** The command for a drag so far across the surface. */
  command?: (by: Point, event: PointerEvent) => string;
  /** For what is not in the script yet: it is told where a drag has taken it. */
  onMove?: (to: Point) => void;
  onClick?: () => void;
}

export function Grip({ at: [x, y], label, kind = "", command, onMove, onClick }: Props) {
  function press(event: PointerEvent): void {
    event.stopPropagation();
    const unit = HEIGHT / ((event.currentTarget as SVGElement).ownerSVGElement?.getBoundingClientRect().height ?? 1);
    const gesture = new Gesture();
    drag(event, {
      move(right, down, now) {
        onMove?.([x + right * unit, y - down * unit]);
        if (command) gesture.show(command([right * unit, -down * unit], now));
      },
      end(keep) {
        if (!keep) onMove?.([x, y]);
        void gesture.end(keep);
      },
      click: onClick,
    });
  }
  // A line of no length keeps its size on the screen, as a circle would not.
  const d = `M${x} ${y}h0.01`;
  return (
    <g class={`handle ${kind}`} aria-label={label} onPointerDown={press}>
      <title>{label}</title>
      <path d={d} />
      <path d={d} />
    </g>
  );
}
