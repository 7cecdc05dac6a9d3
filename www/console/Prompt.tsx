// The console's text box, with its history and completions.
import { effect, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Completions } from "../../pkg/flyby";
import { outline, playhead, project, showsScript } from "../state";
import { enter } from "./entries";
import { History } from "./history";

const NOTHING: Completions = { typed: "", choices: [], usage: undefined };

export const draft = signal("");
const offer = signal(NOTHING);
/** The choice that the arrows have reached. Until they do, Enter runs the entry as typed. */
const chosen = signal(-1);
/** What an entry that has been started is waiting for. */
const awaited = signal<string>();
const history = new History();
/** The entry that Escape has cleared, until something else is done. */
let cleared = "";
effect(() => {
  if (outline.revision >= 0) cleared = "";
});
/** Entries run in the order typed, however fast they come. */
let lastEntry = Promise.resolve();

export function focusPrompt(): void {
  showsScript.value = true;
  document.querySelector<HTMLElement>(".prompt textarea")?.focus();
}

/** Brings back the entry that Escape has just cleared. Returns whether there was one. */
export function restoreEntry(): boolean {
  if (!cleared) return false;
  draft.value = cleared;
  cleared = "";
  focusPrompt();
  return true;
}

function show(completion: Completions): void {
  offer.value = completion;
  chosen.value = -1;
}

async function suggest(box: HTMLTextAreaElement, asked = false): Promise<void> {
  const before = box.value.slice(0, box.selectionStart);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const found = await project.ask("complete", { line: before, playhead: playhead.peek() }).catch(() => NOTHING);
  if (box.value.slice(0, box.selectionStart) !== before) return;
  const whole = found.choices.length === 1 && found.choices[0]?.text === found.typed;
  show(asked || (line.trim() && !whole) ? found : { ...found, choices: [] });
}

function accept(box: HTMLTextAreaElement, index: number): void {
  const { typed, choices } = offer.value;
  const end = box.selectionStart;
  box.setRangeText(
    `${choices[index]?.text ?? typed}${box.value[end] === ")" ? "" : " "}`,
    end - typed.length,
    end,
    "end",
  );
  draft.value = box.value;
  show(NOTHING);
  void suggest(box);
}

export function submit(entry: string): void {
  draft.value = "";
  show(NOTHING);
  lastEntry = lastEntry.then(async () => {
    awaited.value = await enter(entry);
    cleared = "";
    if (awaited.value) draft.value = `${entry}\n  ${draft.value}`;
    else history.add(entry);
  });
}

/** Returns whether the key was the prompt's to handle. */
function handle(box: HTMLTextAreaElement, { key, shiftKey }: KeyboardEvent): boolean {
  const count = offer.value.choices.length;
  const by = key === "ArrowUp" ? -1 : 1;
  switch (key) {
    case "Enter":
      if (shiftKey) return false;
      if (chosen.value >= 0) accept(box, chosen.value);
      else if (box.value.trim()) submit(box.value);
      return true;
    case "Tab":
      // In an empty box, Tab moves on, so that the keyboard is never trapped here.
      if (shiftKey || !box.value) return false;
      if (chosen.value >= 0) accept(box, chosen.value);
      else void suggest(box, true).then(() => offer.value.choices.length > 0 && accept(box, 0));
      return true;
    case "Escape":
      if (count === 0 && !project.busy.value) {
        if (!draft.value) box.blur();
        else cleared = draft.value;
        if (draft.value.includes("\n")) history.add(draft.value.trimEnd());
        draft.value = "";
      }
      show(NOTHING);
      return true;
    case "ArrowUp":
    case "ArrowDown": {
      if (count > 0) {
        chosen.value = (Math.max(chosen.value, by > 0 ? -1 : 0) + by + count) % count;
        return true;
      }
      const beyond = by < 0 ? box.value.slice(0, box.selectionStart) : box.value.slice(box.selectionEnd);
      if (beyond.includes("\n")) return false;
      draft.value = history.step(by, box.value);
      show(NOTHING);
      return true;
    }
    default:
      return false;
  }
}

export function Prompt() {
  const box = useRef<HTMLTextAreaElement>(null);
  const { choices, usage } = offer.value;
  useLayoutEffect(() => document.getElementById(`choice-${chosen.value}`)?.scrollIntoView({ block: "nearest" }));
  return (
    <div class="prompt">
      {(usage ?? choices.length > 0) && (
        <div class="offer">
          <ul id="choices" role="listbox" aria-label="Completions" hidden={choices.length === 0}>
            {choices.map(({ text, detail }, index) => (
              <li
                key={index}
                id={`choice-${index}`}
                role="option"
                aria-selected={index === chosen.value}
                onPointerDown={(event) => {
                  event.preventDefault();
                  if (box.current) accept(box.current, index);
                }}
              >
                <b>{text}</b> {detail}
              </li>
            ))}
          </ul>
          {usage && <p>{usage}</p>}
        </div>
      )}
      {awaited.value && draft.value.includes("\n") && (
        <p class="awaited" role="status" aria-label="Unfinished entry">
          Waiting: {awaited.value}. Escape drops the entry.
        </p>
      )}
      <textarea
        ref={box}
        aria-label="Command"
        aria-autocomplete="list"
        aria-controls={choices.length > 0 ? "choices" : undefined}
        aria-activedescendant={chosen.value < 0 ? undefined : `choice-${chosen.value}`}
        placeholder="Type a command, or help"
        rows={Math.min(draft.value.split("\n").length, 8)}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={draft.value}
        onInput={({ currentTarget }) => {
          draft.value = currentTarget.value;
          chosen.value = -1;
          void suggest(currentTarget);
        }}
        onKeyDown={(event) => {
          if (!event.isComposing && handle(event.currentTarget, event)) event.preventDefault();
        }}
        onBlur={() => show(NOTHING)}
      />
    </div>
  );
}
