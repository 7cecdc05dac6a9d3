// The controls that a script or a tool has made, for the studio and the player.
import { useSignal } from "@preact/signals";
import type { Widget } from "../../pkg/flyby";

const SLIDER_STEPS = 500;

/** The way to the project that the controls belong to. */
export interface Operator {
  operate: (widget: Widget, input?: number | string) => Promise<void>;
  /** Resolves when the controls show the film's values again. */
  lookAgain: () => Promise<void>;
}

interface Props {
  widget: Widget;
  operator: Operator;
}

function Slider({ widget, operator: { operate, lookAgain } }: Props) {
  /** While it is held, it shows the hand's value and not the film's, which lags. */
  const held = useSignal<number>();
  const [from, to] = widget.range ?? [0, 1];
  const value = held.value ?? Number(widget.value ?? 0);
  async function release(): Promise<void> {
    const released = held.value;
    await operate(widget, released).then(lookAgain);
    if (held.peek() === released) held.value = undefined;
  }
  return (
    <label class="slider">
      <span>{widget.label}</span>
      <output>{Number(value.toPrecision(4))}</output>
      <input
        type="range"
        aria-label={widget.label}
        disabled={widget.value === undefined}
        min={from}
        max={to}
        step={widget.step ?? 10 ** Math.floor(Math.log10((to - from) / SLIDER_STEPS))}
        value={value}
        onInput={({ currentTarget }) => void operate(widget, (held.value = currentTarget.valueAsNumber))}
        onChange={() => void release()}
      />
    </label>
  );
}

function Menu({ widget, operator: { operate } }: Props) {
  function choose(menu: HTMLSelectElement): void {
    const item = widget.children[menu.selectedIndex - 1];
    menu.selectedIndex = 0;
    if (item) void operate(item);
  }
  return (
    <select aria-label={widget.label} onChange={({ currentTarget }) => choose(currentTarget)}>
      <option hidden>{widget.label}</option>
      {widget.children.map(({ label }, index) => (
        <option key={index}>{label}</option>
      ))}
    </select>
  );
}

function Control({ widget, operator }: Props) {
  const { operate } = operator;
  const { label, value } = widget;
  switch (widget.kind) {
    case "panel":
      return (
        <fieldset>
          <legend>{label}</legend>
          <List widgets={widget.children} operator={operator} />
        </fieldset>
      );
    case "menu":
      return <Menu widget={widget} operator={operator} />;
    case "slider":
      return <Slider widget={widget} operator={operator} />;
    case "color":
      return (
        <label>
          <span>{label}</span>
          <input
            type="color"
            disabled={value === undefined}
            value={value?.slice(0, 7)}
            onInput={({ currentTarget }) => void operate(widget, currentTarget.value)}
          />
        </label>
      );
    case "toggle":
      return (
        <label>
          <span>{label}</span>
          <input
            type="checkbox"
            disabled={value === undefined}
            checked={Number(value ?? 0) !== 0}
            onChange={({ currentTarget }) => void operate(widget, Number(currentTarget.checked))}
          />
        </label>
      );
    case "button":
      return <button onClick={() => void operate(widget)}>{label}</button>;
    case "caption":
      return <p>{label}</p>;
    case "connection":
      return null;
  }
}

export function List({ widgets, operator }: { widgets: Widget[]; operator: Operator }) {
  return widgets.map((widget) => (
    <Control key={`${widget.index} ${widget.kind} ${widget.label}`} widget={widget} operator={operator} />
  ));
}
