// Completion and hover help in the editor, from the registry and from Scheme.
import {
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  completionKeymap,
} from "@codemirror/autocomplete";
import { Prec } from "@codemirror/state";
import { type EditorView, type Tooltip, hoverTooltip, keymap } from "@codemirror/view";
import { topics } from "../help/topics";
import { playhead, project } from "../state";

/** A form that began further up than this is completed without knowing its start. */
const MOST_LINES_BACK = 200;

async function complete({ state: { doc }, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  let start = doc.lineAt(pos);
  for (let back = 0; back < MOST_LINES_BACK && start.number > 1 && !/^\S/.test(start.text); back++)
    start = doc.line(start.number - 1);
  const found = await project
    .ask("complete", { line: doc.sliceString(start.from, pos), playhead: playhead.peek() })
    .catch(() => undefined);
  if (!found || (!explicit && !/^[\p{L}"]/u.test(found.typed))) return null;
  const options = found.choices.map(({ text, detail }) => ({ label: text, detail: detail.slice(0, 70) }));
  const sameWord = (text: string) => text.startsWith(found.typed) && !/[\s()]/.test(text);
  return { from: pos - found.typed.length, options, validFor: sameWord };
}

async function hover(view: EditorView, pos: number): Promise<Tooltip | null> {
  const line = view.state.doc.lineAt(pos);
  const words = [...line.text.replace(/;.*/, "").matchAll(/[^\s()'`,"]+/g)];
  const found = words.find(({ index, 0: text }) => index <= pos - line.from && pos - line.from <= index + text.length);
  const before = line.text.slice(0, found?.index);
  const inScheme = before.endsWith("(");
  if (!found || (!inScheme && before.trim())) return null;
  const topic = (await topics.peek()).find(({ name }) => name === (inScheme ? found[0] : found[0].toLowerCase()));
  if (!topic) return null;

  const dom = Object.assign(document.createElement("div"), { className: "explanation" });
  dom.append(
    Object.assign(document.createElement("code"), {
      textContent: inScheme ? topic.scheme : (topic.usage ?? topic.scheme),
    }),
    topic.help,
  );
  return { pos: line.from + found.index, end: line.from + found.index + found[0].length, create: () => ({ dom }) };
}

// Enter ends a line far more often than it picks a word, so Tab picks, as it does at the console.
const keys = [...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }];

export const assistance = [
  autocompletion({ override: [complete], icons: false, interactionDelay: 0, defaultKeymap: false }),
  Prec.highest(keymap.of(keys)),
  hoverTooltip(hover),
];
