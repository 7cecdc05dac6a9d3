// Searchable help: the studio's gestures, the commands, and Scheme's procedures.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { draft, focusPrompt } from "../console/Prompt";
import { Dialog } from "../parts/Dialog";
import { dialog, outline } from "../state";
import { type Topic, topics } from "./topics";
import "./help.css";

const GESTURES = [
  ["Space, ← →, Home, End", "Play or pause, step a frame (ten with Shift), go to the first or last frame"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo and redo, in every panel"],
  ["Ctrl+S, Ctrl+O, F1", "Save a .flyby file, open a film, show this help"],
  ["[ and ]", "Set the in and out points of playback at the playhead"],
  ["Drag in the viewer", "Orbit the camera. Shift or the right button pans, and the wheel or a pinch zooms"],
  [
    "Drag a key",
    "Move it. Alt copies it, Shift+click adds to the selection, and a drag on empty track selects several",
  ],
  ["Double-click a track", "Add a key"],
  ["On a key", "← → move it, Delete deletes it, Ctrl+C copies it, and Ctrl+V pastes at the playhead"],
  ["On a pose", "Drag it, or Alt+← → move it. With Shift, later poses move too"],
  ["Drag an overlay", "Move it, or change its last frame by its right edge"],
  ["Drag a shot", "Reorder it, or trim it by its right edge. On a shot, Shift+← → trim and Alt+← → reorder"],
  ["Ctrl+wheel on the timeline", "Zoom it. So do + and −"],
] as const;

/** An example whose shots have names that the film has not used. */
function withFreeNames(example: string): string {
  const isTaken = (name: string) => outline.peek().shots.some((shot) => shot.name === name);
  let text = example;
  for (const [, name = ""] of example.matchAll(/^\(?shot '?([a-z]+)/gm)) {
    let free = name;
    for (let count = 2; isTaken(free); count++) free = `${name}-${count}`;
    text = text.replace(new RegExp(`(?<![\\w"-])${name}(?![\\w"-])`, "g"), free);
  }
  return text;
}

function Entry({ topic: { usage, scheme, help, example } }: { topic: Topic }) {
  const take = () => {
    dialog.value = undefined;
    draft.value = withFreeNames(example);
    setTimeout(focusPrompt);
  };
  return (
    <article>
      <code>{usage ?? scheme}</code>
      {help && <p>{help}</p>}
      {example && (
        <button class="example" title="Put this in the console" onClick={take}>
          {example}
        </button>
      )}
    </article>
  );
}

export function Help() {
  const all = useSignal<Topic[]>([]);
  const search = useSignal("");
  useEffect(() => void topics.peek().then((found) => (all.value = found)), [all]);

  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const found = all.value.filter(
    (topic) => (words.length > 0 || topic.usage) && matches(`${topic.group} ${topic.scheme} ${topic.help}`),
  );
  const group = (topic: Topic) => (topic.name === words[0] ? "Best match" : topic.group);
  const groups = Map.groupBy(
    found.toSorted((a, b) => Number(b.name === words[0]) - Number(a.name === words[0])),
    group,
  );
  const gestures = GESTURES.filter((row) => matches(row.join(" ")));

  const tools = (
    <input
      type="search"
      aria-label="Search the help"
      placeholder="Search commands, Scheme and gestures"
      autofocus
      value={search.value}
      onInput={(event) => (search.value = event.currentTarget.value)}
    />
  );
  return (
    <Dialog title="Help" tools={tools}>
      <div class="help">
        {gestures.length > 0 && <h3>The studio</h3>}
        <dl>
          {gestures.map(([gesture, effect]) => (
            <div key={gesture}>
              <dt>{gesture}</dt>
              <dd>{effect}</dd>
            </div>
          ))}
        </dl>
        {[...groups].map(([title, entries]) => (
          <section key={title}>
            <h3>{title}</h3>
            {entries.map((topic) => (
              <Entry key={topic.name} topic={topic} />
            ))}
          </section>
        ))}
        {found.length + gestures.length === 0 && <p>Nothing mentions that. Try a shorter word.</p>}
      </div>
    </Dialog>
  );
}
