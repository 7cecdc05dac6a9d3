// A slider and a field for each symbol of the shot under the playhead.
import { effect, signal, useSignal } from "@preact/signals";
import { Circle, Diamond } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { KnobOutline as Knob } from "../../pkg/flyby";
import { commit, perform, word } from "../console/entries";
import { Controls } from "../controls/Controls";
import { board } from "../controls/board";
import { latestOnly } from "../engine/latest";
import { outline, playhead, playing, presenting, project } from "../state";
import "./knobs.css";

/** In playback, numbers that change faster than this cannot be read. */
const PLAYING_MS = 120;
const SLIDER_STEPS = 500;

const knobs = signal<Knob[]>([]);

const look = latestOnly(async (frame: number) => {
  knobs.value = (await project.ask("knobs", { playhead: frame }).catch(() => undefined)) ?? knobs.peek();
  if (playing.peek()) await new Promise((wake) => setTimeout(wake, PLAYING_MS));
});

const adjustment = (name: string, value: string) => `adjust ${word(name)} ${value}`;

/** A value that the film cannot take is passed over, as a slider may cross it on its way. */
const adjust = latestOnly(async (entry: string) => {
  await project.change("command", { entry, playhead: playhead.peek() }).catch(() => undefined);
});

async function release(name: string, value: string): Promise<void> {
  await adjust(adjustment(name, value));
  await commit([name]);
}

function Slider({ knob: { name, number, range, step, computed, text } }: { knob: Knob }) {
  /** While it is held, it shows the hand's value and not the film's, which lags. */
  const held = useSignal<{ value: number; range: [number, number] }>();
  const [from, to] = held.value?.range ?? range;
  return (
    <input
      type="range"
      aria-label={name}
      aria-valuetext={text}
      disabled={!!computed}
      min={from}
      max={to}
      step={step ?? 10 ** Math.round(Math.log10((to - from) / SLIDER_STEPS))}
      value={held.value?.value ?? number}
      onInput={({ currentTarget: { value } }) => {
        held.value = { value: Number(value), range: [from, to] };
        void adjust(adjustment(name, value));
      }}
      onChange={({ currentTarget: { value } }) => {
        const released = held.value;
        void release(name, value).then(async () => {
          await look(playhead.peek());
          if (held.peek() === released) held.value = undefined;
        });
      }}
    />
  );
}

function Field({ knob: { name, text, kind, computed } }: { knob: Knob }) {
  const typed = useSignal<string>();
  const shown = kind === "number" ? String(Number(Number(text).toPrecision(7))) : text;
  async function enter(value: string): Promise<void> {
    if (value.trim() && value !== shown)
      await perform(`${adjustment(name, kind === "date" ? word(value) : value)}\ncommit ${word(name)}`);
    await look(playhead.peek());
    typed.value = undefined;
  }
  return (
    <input
      class={kind}
      aria-label={`${name} value`}
      inputMode={kind === "number" ? "decimal" : "text"}
      spellcheck={false}
      readOnly={!!computed}
      value={typed.value ?? shown}
      onFocus={({ currentTarget }) => {
        typed.value = computed ? undefined : shown;
        currentTarget.select();
      }}
      onInput={({ currentTarget }) => (typed.value = currentTarget.value)}
      onChange={({ currentTarget }) => void enter(currentTarget.value)}
      onKeyDown={({ key, currentTarget }) => {
        if (key !== "Escape") return;
        currentTarget.value = shown;
        currentTarget.blur();
      }}
      onBlur={() => (typed.value = undefined)}
    />
  );
}

function Row({ knob }: { knob: Knob }) {
  const { name, kind, text, keyed, on_key, pending, computed } = knob;
  return (
    <li class={pending ? "pending" : undefined} title={computed && `${name} is computed by ${computed}`}>
      <button
        class={`icon mark ${keyed ? "keyed" : ""} ${on_key ? "on" : ""}`}
        aria-label={`Record ${name}`}
        title={`Key ${name} at the playhead`}
        disabled={!!computed}
        onClick={() => void perform(`record ${word(name)}`)}
      >
        <Diamond size={11} />
      </button>
      <span class="name" title={name}>
        {name}
      </span>
      <Field knob={knob} />
      {kind === "color" && (
        <input
          type="color"
          aria-label={name}
          disabled={!!computed}
          value={text.slice(0, 7)}
          onInput={({ currentTarget }) => void adjust(adjustment(name, currentTarget.value + text.slice(7)))}
          onChange={({ currentTarget }) => void release(name, currentTarget.value + text.slice(7))}
        />
      )}
      {knob.number !== undefined && <Slider knob={knob} />}
    </li>
  );
}

export function Knobs() {
  useEffect(() => effect(() => void (outline.revision > 0 && look(playhead.value))), []);
  return (
    <section class="knobs" aria-label="Knobs">
      <button
        class="record"
        title="Store the present values as keys at the playhead"
        disabled={knobs.value.length === 0}
        onClick={() => void perform("record")}
      >
        <Circle size={9} /> Record
      </button>
      {!presenting.value && <Controls widgets={[...board.value.tools, ...board.value.film]} />}
      {board.value.tools.length > 0 && (
        <button class="quiet" onClick={() => void perform("close-tools")}>
          Close the tools
        </button>
      )}
      {knobs.value.length === 0 && <p>The camera and each named value of this shot get a slider here.</p>}
      <ul>
        {knobs.value.map((knob) => (
          <Row key={knob.name} knob={knob} />
        ))}
      </ul>
    </section>
  );
}
