// Shows the controls that a script or a tool has made.
import { useSignal } from "@preact/signals";
import type { Widget } from "../../pkg/flyby";
import { lookAgain, operate } from "./board";
import "./controls.css";

const SLIDER_STEPS = 500;

interface Props {
  it: Widget;
}

function Slider({ it }: Props) {
  /** While it is held, it shows the hand's value and not the film's, which lags. */
  const held = useSignal<number>();
  const [[from, to] = [0, 1], value] = [it.range, held.value ?? Number(it.value ?? 0)];
  async function release(): Promise<void> {
    const released = held.value;
    await operate(it, released).then(lookAgain);
    if (held.peek() === released) held.value = undefined;
  }
  return (
    <label class="slider">
      <span>{it.label}</span>
      <output>{Number(value.toPrecision(4))}</output>
      <input
        type="range"
        aria-label={it.label}
        disabled={it.value === undefined}
        min={from}
        max={to}
        step={it.step ?? 10 ** Math.floor(Math.log10((to - from) / SLIDER_STEPS))}
        value={value}
        onInput={({ currentTarget }) => void operate(it, (held.value = currentTarget.valueAsNumber))}
        onChange={() => void release()}
      />
    </label>
  );
}

function Menu({ it }: Props) {
  function choose(menu: HTMLSelectElement): void {
    const item = it.children[menu.selectedIndex - 1];
    menu.selectedIndex = 0;
    if (item) void operate(item);
  }
  return (
    <select aria-label={it.label} onChange={({ currentTarget }) => choose(currentTarget)}>
      <option hidden>{it.label}</option>
      {it.children.map(({ label }, index) => (
        <option key={index}>{label}</option>
      ))}
    </select>
  );
}

function Control({ it }: Props) {
  const { label, value } = it;
  switch (it.kind) {
    case "panel":
      return (
        <fieldset>
          <legend>{label}</legend>
          <List widgets={it.children} />
        </fieldset>
      );
    case "menu":
      return <Menu it={it} />;
    case "slider":
      return <Slider it={it} />;
    case "color":
      return (
        <label>
          <span>{label}</span>
          <input
            type="color"
            disabled={value === undefined}
            value={value?.slice(0, 7)}
            onInput={({ currentTarget }) => void operate(it, currentTarget.value)}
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
            onChange={({ currentTarget }) => void operate(it, Number(currentTarget.checked))}
          />
        </label>
      );
    case "button":
      return <button onClick={() => void operate(it)}>{label}</button>;
    case "caption":
      return <p>{label}</p>;
    case "connection":
      return null;
  }
}

function List({ widgets }: { widgets: Widget[] }) {
  return widgets.map((it) => <Control key={`${it.index} ${it.kind} ${it.label}`} it={it} />);
}

export function Controls({ widgets }: { widgets: Widget[] }) {
  return widgets.every(({ kind }) => kind === "connection") ? null : (
    <div class="controls" role="group" aria-label="Controls">
      <List widgets={widgets} />
    </div>
  );
}
