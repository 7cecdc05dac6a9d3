// The inspector's page for what is selected.
import type { ThingRow } from "../../pkg/flyby";
import { word } from "../console/entries";
import { bodyOf, rowOf, select, selected, titleOf } from "../things/selection";
import { Form, Labelled } from "./Form";
import { useForms } from "./forms";
import { ChoiceInput, TimeInput } from "./inputs";
import { headingOf } from "./wording";

const WAYS = ["none", "cut", "fade", "draw", "grow", "slide"];
/** What the section on time shows of an act. */
const TIMED = ["thing", "at", "by"];

function Life({ row: { address, origin, life, passages } }: { row: ThingRow }) {
  const entry = (option: string) => (text: string) => (text ? `time-thing ${word(address)} ${option} ${text}` : "");
  return (
    <div class="form" role="group" aria-label="Time in its shot">
      <h3>Time in its shot</h3>
      <Labelled label="Appears">
        <TimeInput label="Appears at" value={{ text: String(life[0] - origin) }} entry={entry("from")} />
        <ChoiceInput label="Way in" value={{ text: passages[0], choices: WAYS }} entry={entry("enters")} />
      </Labelled>
      <Labelled label="Is gone">
        <TimeInput label="Is gone at" value={{ text: String(life[1] - origin) }} entry={entry("to")} />
        <ChoiceInput label="Way out" value={{ text: passages[1], choices: WAYS }} entry={entry("leaves")} />
      </Labelled>
    </div>
  );
}

function One({ address }: { address: string }) {
  const forms = useForms({ thing: address }).value;
  const row = rowOf(address);
  const isAct = ({ command }: (typeof forms)[number]) => ["appear", "vanish", "morph"].includes(command);
  const isSky = row?.command === "space";
  // Of a sky, the view and the date matter most.
  const own = forms
    .filter((form) => !isAct(form))
    .toSorted((a, b) => Number(isSky && a.command === "space") - Number(isSky && b.command === "space"));
  const heading = (command: string) =>
    command === "view" && bodyOf(address)
      ? titleOf(address)
      : command === "draw"
        ? titleOf(address)
        : headingOf(command);
  return (
    <>
      {own.map((line) => (
        <Form
          key={line.address}
          line={line}
          heading={heading(line.command)}
          without={line.command === "use" ? ["as", "height"] : []}
        />
      ))}
      {row?.is_thing && row.is_written && forms.length > 0 && !bodyOf(address) && <Life row={row} />}
      {forms.filter(isAct).map((line) => (
        <Form key={line.address} line={line} without={TIMED} />
      ))}
    </>
  );
}

export function SelectionPage() {
  const [first, second] = selected.value;
  if (first === undefined) return null;
  if (second === undefined) return <One key={first} address={first} />;
  return (
    <div class="form">
      <h3>{selected.value.length} things</h3>
      <p>
        Drag them together, or align, order or group them with the buttons above the picture. To change one, choose it.
      </p>
      {selected.value.map((address) => (
        <button key={address} class="quiet member" onClick={() => select([address])}>
          {titleOf(address)}
        </button>
      ))}
    </div>
  );
}
