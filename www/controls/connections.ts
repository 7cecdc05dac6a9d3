// Hands the viewer's events to what a script has connected to them. Each function says whether it took the event.
import { computed } from "@preact/signals";
import type { Widget } from "../../pkg/flyby";
import { drag } from "../parts/drag";
import { board, operate } from "./board";

/** What one notch of a common wheel scrolls by. */
const NOTCH_PIXELS = 100;

const KEY_NAMES: Record<string, string> = { " ": "space", PageUp: "page-up", PageDown: "page-down" };

const family = (widget: Widget): Widget[] => [widget, ...widget.children.flatMap(family)];
const connections = computed(() =>
  [...board.value.tools, ...board.value.film].flatMap(family).filter(({ kind }) => kind === "connection"),
);
const connectedTo = (input: string) => connections.value.filter(({ label }) => label === input);

function feed(input: string, amount?: number, adds = false): boolean {
  const widgets = connectedTo(input);
  for (const widget of widgets) void operate(widget, amount, adds);
  return widgets.length > 0;
}

export function key(event: KeyboardEvent): boolean {
  const name = KEY_NAMES[event.key] ?? event.key.replace(/^Arrow/, "").toLowerCase();
  const taken = !event.ctrlKey && !event.metaKey && !event.altKey && feed(name);
  if (taken) event.preventDefault();
  return taken;
}

export function wheel(event: WheelEvent): boolean {
  const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? NOTCH_PIXELS : 3);
  const taken = feed("wheel", -notches, true);
  if (taken) event.preventDefault();
  return taken;
}

export function hover({ currentTarget, clientX, clientY }: PointerEvent): void {
  const { left, bottom, width, height } = (currentTarget as Element).getBoundingClientRect();
  feed("mouse-x", (clientX - left) / width);
  feed("mouse-y", (bottom - clientY) / height);
}

/** A click alone leaves drags to the camera. */
export function press(event: PointerEvent): boolean {
  const height = (event.currentTarget as Element).clientHeight;
  let right = 0;
  let down = 0;
  drag(event, {
    move(x, y) {
      feed("drag-x", (x - right) / height, true);
      feed("drag-y", (down - y) / height, true);
      right = x;
      down = y;
    },
    click: () => feed("click"),
  });
  return connectedTo("drag-x").length + connectedTo("drag-y").length > 0;
}
