// Keeps a CodeMirror view and one script of the project the same.
import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { encode } from "../engine/project";
import { insertion, outline, project } from "../state";
import { assistance } from "./assistance";
import { highlighting } from "./language";
import { marker, moveMarker } from "./marker";

/** Keys typed closer together than this are undone together. */
const BURST_MS = 700;

/** Marks a change that came from the project, and so need not go back to it. */
const fromProject = Annotation.define<true>();

/** The one change that turns `before` into `after`, leaving their common ends, and so the cursor, alone. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  let [from, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (from < shorter && before[from] === after[from]) from++;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

function underline(doc: Text, path: string, { place, message }: Problem, severity: "error" | "warning"): Diagnostic[] {
  if (place?.file !== path || place.line > doc.lines) return [];
  const line = doc.line(place.line);
  const at = (column: number) => Math.min(line.from + column, line.to);
  return [{ from: at(place.from), to: at(place.to), severity, message }];
}

/** Opens an editor on a script, and returns the way to close it. */
export function edit(parent: HTMLElement, path: string): () => void {
  const scriptText = () => outline.value.scripts.find((script) => script.path === path)?.text ?? "";
  /** When the last key was typed, and the step of the history that it went into. */
  let [typedAt, typedStep] = [-Infinity, -1];

  function send(transaction: Transaction): void {
    const isTyping = transaction.isUserEvent("input.type") || transaction.isUserEvent("delete");
    const small = Math.abs(transaction.newDoc.length - transaction.startState.doc.length) <= 2;
    const merge =
      isTyping &&
      small &&
      performance.now() - typedAt < BURST_MS &&
      (project.isUnsent(path) || typedStep === outline.peek().history[1]);
    typedAt = isTyping && small ? performance.now() : -Infinity;
    const printed = outline.peek().output;
    const text = transaction.newDoc.sliceString(0, undefined, scriptText().includes("\r\n") ? "\r\n" : "\n");
    project.write([[path, encode(text)]], merge).then(
      () => {
        typedStep = outline.peek().history[1];
        if (outline.peek().output !== printed && !project.isUnsent(path)) say("output", outline.peek().output);
      },
      (error: unknown) => say("error", describe(error)),
    );
  }

  const view = new EditorView({
    parent,
    doc: scriptText(),
    extensions: [
      lineNumbers(),

      bracketMatching(),
      keymap.of(defaultKeymap),
      assistance,
      highlighting,
      marker,
      EditorView.lineWrapping,
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorView.updateListener.of(({ transactions }) => {
        transactions.filter((it) => it.docChanged && !it.annotation(fromProject)).forEach(send);
      }),
    ],
  });

  const stops = [
    effect(() => {
      const [text, { error, warnings }] = [scriptText().replace(/\r\n?/g, "\n"), outline.value];
      const shown = view.state.doc.toString();
      if (!project.isUnsent(path) && text !== shown) {
        const changes = difference(shown, text);
        view.dispatch({
          changes,
          annotations: fromProject.of(true),
          effects: EditorView.scrollIntoView(Math.min(changes.from + 1, text.length)),
        });
      }
      const found = warnings.flatMap((warning) => underline(view.state.doc, path, warning, "warning"));
      view.dispatch(setDiagnostics(view.state, error ? underline(view.state.doc, path, error, "error") : found));
    }),
    effect(() => view.dispatch({ effects: moveMarker.of(insertion.value.file === path ? insertion.value.line : 0) })),
  ];
  return () => {
    for (const stop of stops) stop();
    view.destroy();
  };
}
