// One line of the script as a form, with a diamond beside each value that can have keys.
import { Diamond, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Form as Line } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { singly } from "../parts/drag";
import { playhead, seek } from "../state";
import { wantedPlace } from "../viewer/notice";
import { asTex } from "./infix";
import { Input } from "./inputs";
import { headingOf, isCommonest, labelOf } from "./wording";

type Row = Line["rows"][number];

/** A number between two keys has more digits than anyone wants to read. */
function rounded(value: Row["values"][number]): typeof value {
  if (value.kind !== "number" || !/\.\d\d/.test(value.text)) return value;
  const number = Number(value.text);
  return { ...value, text: String(Math.abs(number) < 100 ? Number(number.toPrecision(3)) : Math.round(number)) };
}

export function Labelled({
  label,
  before,
  after,
  children,
}: {
  label: string;
  before?: ComponentChildren;
  after?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="entry">
      {before ?? <i />}
      <span title={label}>{label}</span>
      <div class="inputs">{children}</div>
      {after}
    </div>
  );
}

function Entry({ line: { address, command, rows }, row }: { line: Line; row: Row }) {
  const label = labelOf(
    command,
    row.label,
    rows.some((own) => own.label === "fill"),
  );
  const fields = row.values.map(({ field }) => word(field)).join(" ");
  const reset = `reset-thing ${word(address)} ${fields}`;
  function entry(field: string, typed: string): string {
    // A name is one word in a script.
    const text =
      ["as", "name"].includes(field) && row.values[0]?.kind === "words"
        ? (typed.match(/[\p{L}\p{N}_-]+/gu) ?? []).join("-")
        : typed;
    if (text === "" && row.is_optional) return reset;
    // The values of a row are keyed together, and the first of an option that was left out brings the others with it.
    const isKeyed = row.keys === "here" || row.keys === "elsewhere";
    const others = row.values.filter(
      (own) => own.field !== field && own.text !== "" && (isKeyed ? own.kind === "number" : !row.is_written),
    );
    const pairs = [{ field, text }, ...others].map((own) => `${word(own.field)} ${word(own.text)}`);
    return `change-thing ${word(address)} ${pairs.join(" ")}`;
  }
  function key(): void {
    seek(playhead.peek());
    void perform(`key-thing ${word(address)} ${fields}${row.keys === "here" ? " off" : ""}`);
  }
  const diamond = row.keys !== "never" && (
    <button
      class={`icon mark ${row.keys}`}
      aria-label={`Key ${label}`}
      aria-pressed={row.keys === "here"}
      title={row.keys === "here" ? "Take this key away" : "Make a key here. Later changes make keys too"}
      onClick={singly(key)}
    >
      <Diamond size={11} />
    </button>
  );
  const isResettable =
    row.is_written &&
    row.is_optional &&
    !["as", "name"].includes(row.label) &&
    !["flag", "choice"].includes(row.values[0]?.kind ?? "");
  const resetter = isResettable && ["never", "none"].includes(row.keys) && (
    <button
      class="icon reset"
      aria-label={`Reset ${label}`}
      title="Back to the usual"
      onClick={() => void perform(reset)}
    >
      <X size={11} />
    </button>
  );
  return (
    <Labelled label={label} before={diamond || undefined} after={resetter}>
      {row.values.map((value) => (
        <Input
          key={value.field}
          label={row.values.length > 1 ? `${label} ${value.field.replace(/.*-/, "")}` : label}
          value={row.keys === "elsewhere" ? rounded(value) : value}
          isOptional={row.is_optional}
          entry={(text) => entry(value.field, command === "math" && value.field === "text" ? asTex(text) : text)}
        />
      ))}
    </Labelled>
  );
}

interface Props {
  line: Line;
  /** The labels of the rows that something else shows. */
  without?: string[];
  heading?: string;
  children?: ComponentChildren;
}

export function Form({ line, without = [], heading = headingOf(line.command), children }: Props) {
  const { refusal, command } = line;
  if (refusal) {
    return (
      <p class="refusal">
        {refusal.message.replace(/^./, (first) => first.toUpperCase())}.
        <button onClick={() => (wantedPlace.value = refusal.place)}>Show the line</button>
      </p>
    );
  }
  const rows = line.rows.filter(({ label }) => !without.includes(label));
  const isShown = ({ is_written, is_optional, keys, label }: Row) =>
    (is_written && label !== "as") ||
    !is_optional ||
    keys === "here" ||
    keys === "elsewhere" ||
    isCommonest(command, label);
  const entry = (row: Row) => <Entry key={row.label} line={line} row={row} />;
  const more = rows.filter((row) => !isShown(row));
  return (
    <div class="form" role="group" aria-label={heading || headingOf(command)}>
      {heading && <h3 title={line.summary}>{heading}</h3>}
      {rows.filter(isShown).map(entry)}
      {children}
      {more.length > 0 && (
        <details>
          <summary>More</summary>
          {more.map(entry)}
        </details>
      )}
    </div>
  );
}
