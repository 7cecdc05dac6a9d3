// The drawing tools, and what can be done with the pose at the playhead.
import type { Signal } from "@preact/signals";
import {
  Circle,
  CircleDashed,
  Eraser,
  Hand,
  Layers2,
  Link2,
  type LucideIcon,
  MousePointer2,
  MoveUpRight,
  PaintBucket,
  Pencil,
  Pentagon,
  Route,
  Scissors,
  Slash,
  SquareDashed,
} from "lucide-preact";
import { perform, word } from "../console/entries";
import { say } from "../console/log";
import { save } from "../download/spool";
import { POSE_LAWS } from "../laws";
import { Amount } from "../parts/Amount";
import { IconButton } from "../parts/IconButton";
import { Swatch } from "../parts/Swatch";
import { singly } from "../parts/drag";
import { dialog, playhead, project } from "../state";
import {
  type Tool,
  chosen,
  color,
  cornering,
  dashing,
  fillColor,
  filling,
  onionSkins,
  part,
  poseWords,
  reach,
  selected,
  shadeColor,
  shading,
  sheet,
  speller,
  target,
  tool,
  unused,
  width,
} from "./sheet";
import { styleWords } from "./style";
import { applyToSelection, changeMatch, corners } from "./tools";

const TOOLS: [Tool, LucideIcon, string, string][] = [
  ["pen", Pencil, "Pen", "End where you began to close a stroke."],
  ["line", Slash, "Line", "Drag from end to end."],
  ["arrow", MoveUpRight, "Arrow", "Drag from tail to tip."],
  ["circle", Circle, "Circle", "Drag from the centre."],
  ["polygon", Pentagon, "Polygon", "Click each corner, then the first to close it, or the last again."],
  ["bucket", PaintBucket, "Bucket", "Click inside strokes. Shift takes the fill away."],
  ["select", MousePointer2, "Select", "Drag to move. The grips turn and scale."],
  ["erase", Eraser, "Erase", "Drag over strokes."],
  ["cut", Scissors, "Cut", "Click a stroke to cut it there. To join strokes, select them."],
  ["pull", Hand, "Pull a point", "Drag a point, or a line to bend it. With Shift, all within reach follows."],
  ["push-circle", CircleDashed, "Push with a circle", "Slide it against strokes."],
  ["push-square", SquareDashed, "Push with a square", "Slide it against strokes."],
  ["path", Route, "Motion path", "Draw the way to the next pose."],
  ["match", Link2, "Matching", "Click a red stroke to choose it, and then a green one to pin or unpin the two."],
];

async function saveSvg(name: string, frame = 0): Promise<void> {
  const outcome = await project.change("command", { entry: `svg ${word(name)} ${frame}`, playhead: playhead.peek() });
  if (outcome.kind === "done")
    save(new Blob(outcome.output, { type: "image/svg+xml" }), `${name.replace(/[^\p{L}\p{N}]+/gu, "-")}-${frame}.svg`);
  if (outcome.kind === "failed") say("error", outcome.problem.message);
}

function Pick<Word extends string>({ label, of, choices }: { label: string; of: Signal<Word>; choices: Word[] }) {
  return (
    <select
      aria-label={label}
      title={label}
      value={of.value}
      onChange={({ currentTarget }) => (of.value = currentTarget.value as Word)}
    >
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

function ForSelection() {
  const [first] = selected.value;
  const { name, next, path = [] } = sheet.value ?? {};
  if (tool.value === "path" && path.length > 0)
    return (
      <button onClick={() => void perform(`put-pose ${word(name ?? "")} ${next ?? 0} path none`)}>
        Remove the path
      </button>
    );
  if (first === undefined) return null;
  if (tool.value === "match")
    return <button onClick={() => void changeMatch(`flip ${first + 1}`)}>Flip the pair</button>;
  const rename = (name = prompt("Strokes of one name always pair")?.trim()) =>
    name && void applyToSelection("style-strokes", `name ${word(name)}`);
  return (
    <div class="buttons">
      <button onClick={() => void applyToSelection("style-strokes", styleWords(true, true))}>Restyle</button>
      <button onClick={() => void applyToSelection("reverse-strokes")}>Reverse</button>
      <button
        title="Join the strokes by their ends, or close one"
        onClick={() => void applyToSelection("join-strokes")}
      >
        Join
      </button>
      <button onClick={() => rename()}>Name</button>
      <button onClick={() => void applyToSelection("erase-strokes")}>Delete</button>
    </div>
  );
}

function PoseTools() {
  const { name, frame, cel, law, parts = [] } = sheet.value ?? {};
  if (!name || frame === undefined) return null;
  if (!cel)
    return (
      <button title="Make this inbetween a pose of its own" onClick={singly(() => perform(`new-pose ${poseWords()}`))}>
        Key frame {frame}
      </button>
    );
  return (
    <div class="buttons">
      {parts.length > 1 && (
        <select
          aria-label="Cel"
          value={part.value}
          onChange={(event) => (part.value = Number(event.currentTarget.value))}
        >
          {parts.map((cel, index) => (
            <option key={index} value={index}>
              {cel}
            </option>
          ))}
        </select>
      )}
      <select
        aria-label="Law of the pose"
        title="The way to this pose"
        value={law}
        onChange={(event) => void perform(`put-pose ${poseWords()} law ${event.currentTarget.value}`)}
      >
        {POSE_LAWS.map((law) => (
          <option key={law}>{law}</option>
        ))}
      </select>
      <button onClick={singly(() => perform(`delete-pose ${poseWords()}`))}>Delete pose</button>
    </div>
  );
}

export function Palette() {
  const { name, names = [], frame, strokes = [] } = sheet.value ?? {};
  const distort = (rule: string) =>
    void perform(target(false)(`distort ${rule} ${speller().length(reach.value / 4)} scale ${speller().length(300)}`));
  const choose = (next: Tool) => ([tool.value, corners.value] = [next, []]);
  return (
    <div class="palette">
      <div class="tools" role="toolbar" aria-label="Drawing tools">
        {TOOLS.map(([id, icon, label]) => (
          <IconButton key={id} icon={icon} label={label} pressed={tool.value === id} onClick={() => choose(id)} />
        ))}
        <IconButton
          icon={Layers2}
          label="Onion skins"
          pressed={onionSkins.value}
          onClick={() => (onionSkins.value = !onionSkins.value)}
        />
      </div>
      <p>{TOOLS.find(([id]) => id === tool.value)?.[3]}</p>
      <div class="buttons">
        <Swatch label="Line colour" of={color} />
        <label>
          <input type="checkbox" checked={filling.value} onChange={() => (filling.value = !filling.value)} /> Fill
        </label>
        <Swatch label="Fill colour" of={fillColor} />
      </div>
      {filling.value && (
        <div class="buttons">
          <label>
            <input type="checkbox" checked={shading.value} onChange={() => (shading.value = !shading.value)} /> Gradient
          </label>
          <Swatch label="Lower colour of the gradient" of={shadeColor} />
        </div>
      )}
      <div class="buttons">
        <Pick label="Dashes" of={dashing} choices={["solid", "dashed", "dotted"]} />
        <Pick label="Ends and corners" of={cornering} choices={["round", "sharp"]} />
      </div>
      <Amount label="Width" of={width} most={60} />
      <Amount label="Reach" of={reach} most={400} />
      <ForSelection />
      <hr />
      <select
        aria-label="Drawing"
        value={name ?? ""}
        onChange={({ currentTarget }) => (chosen.value = currentTarget.value || unused("drawing"))}
      >
        {names.map((own) => (
          <option key={own}>{own}</option>
        ))}
        <option value="">New drawing</option>
      </select>
      <PoseTools />
      <div class="buttons">
        <button onClick={() => (dialog.value = "library")}>Library</button>
        <button disabled={!name} title="Download this drawing as SVG" onClick={() => name && void saveSvg(name, frame)}>
          SVG
        </button>
        <select
          aria-label="Distort"
          title="The reach sets how much"
          disabled={strokes.length === 0}
          value=""
          onChange={({ currentTarget }) => {
            distort(currentTarget.value);
            currentTarget.value = "";
          }}
        >
          <option value="" hidden>
            Distort
          </option>
          {["sine", "inverse", "square"].map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
      </div>
    </div>
  );
}
