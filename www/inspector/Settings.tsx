// The inspector's pages for the shot under the playhead, and for the whole film.
import { word } from "../console/entries";
import { outline, shot } from "../state";
import { Form, Labelled } from "./Form";
import { useForms } from "./forms";
import { ChoiceInput, ColorInput, Input, TimeInput } from "./inputs";

const TRANSITIONS = [
  ["Dissolve in", "dissolve"],
  ["Fade in", "fade-in"],
  ["Fade out", "fade-out"],
] as const;

const SHAPES: Record<string, string> = {
  "Wide, 1080p": "1920 1080",
  "Wide, 720p": "1280 720",
  "Wide, 4K": "3840 2160",
  Upright: "1080 1920",
  Square: "1080 1080",
};

export function ShotPage() {
  const forms = useForms("shot").value;
  const { name = "", frames = 1, start = 0, transitions = [] } = { ...shot.value };
  const header = forms.find(({ command }) => command === "shot");
  const times = (
    <>
      <Labelled label="Length">
        <TimeInput
          label="Length"
          value={{ text: String(frames) }}
          entry={(text) => text && `trim-shot ${word(name)} ${text}`}
        />
      </Labelled>
      {TRANSITIONS.map(
        ([label, option], index) =>
          (index > 0 || start > 0 || (transitions[0] ?? 0) > 0) && (
            <Labelled key={label} label={label}>
              <TimeInput
                label={label}
                value={{ text: String(transitions[index]) }}
                entry={(text) => `blend-shot ${word(name)} ${option} ${text || 0}`}
              />
            </Labelled>
          ),
      )}
    </>
  );
  return (
    <div key={name}>
      <div class="form">
        {header && <Form line={header} heading="" without={["frames"]} />}
        {times}
      </div>
      {forms.map((line) => line !== header && <Form key={line.address} line={line} />)}
    </div>
  );
}

export function FilmPage() {
  const forms = useForms("film").value;
  const { width, height, fps } = outline;
  const shape = Object.keys(SHAPES).find((own) => SHAPES[own] === `${width} ${height}`) ?? "Other";
  const background = forms.findLast(({ command }) => command === "background");
  const number = (label: string, value: number, entry: (text: string) => string) => (
    <Input
      label={label}
      value={{ text: String(value), kind: "number" }}
      isOptional={false}
      entry={(text) => text && entry(text)}
    />
  );
  // The size and the rate have values even where the script has no line for them.
  const others = forms.filter(({ command }) => !["size", "fps", "background"].includes(command));
  return (
    <div class="form">
      <Labelled label="Shape">
        <ChoiceInput
          label="Shape"
          value={{ text: shape, choices: Object.keys(SHAPES) }}
          entry={(own) => `size ${SHAPES[own] ?? ""}`}
        />
      </Labelled>
      <Labelled label="Pixels">
        {number("Width in pixels", width, (text) => `size ${text} ${height}`)}
        {number("Height in pixels", height, (text) => `size ${width} ${text}`)}
      </Labelled>
      <Labelled label="Frame rate">
        {number("Frames a second", Number(fps.toFixed(3)), (text) => `fps ${text}`)}
      </Labelled>
      {background ? (
        <Form line={background} heading="" />
      ) : (
        <Labelled label="Background">
          <ColorInput label="Background" value={{ text: "#000000" }} entry={(text) => text && `background ${text}`} />
        </Labelled>
      )}
      {others.map((line) => (
        <Form key={line.address} line={line} />
      ))}
    </div>
  );
}
