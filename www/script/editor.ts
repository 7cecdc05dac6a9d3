// Keeps a CodeMirror view and one script of the project the same.
import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text, type Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { encode, textOf } from "../engine/files";
import { hunks, linesOf } from "../engine/merging";
import { insertion, outline, project } from "../state";
import { frameTrouble } from "../viewer/screen";
import { assistance } from "./assistance";
import { highlighting } from "./language";
import { followCursor, followSelection, lighting, reveal } from "./lighting";
import { marker, moveMarker } from "./marker";

/** Keys typed closer together than this are undone together. */
const BURST_MS = 700;

/** Marks a change that came from the project, and so need not go back to it. */
const fromProject = Annotation.define<true>();

/** The one change that turns `before` into `after`, leaving their common ends, and so the cursor, alone. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  let from = 0;
  let tail = 0;
  const shorter = Math.min(before.length, after.length);
  while (from < shorter && before[from] === after[from]) from++;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

const ended = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

/** A change for each run of lines that differs, so that a cursor between two of them stays in its line. */
function differences(before: string, after: string): ReturnType<typeof difference>[] {
  const lines = linesOf(before);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  return hunks(lines, linesOf(after)).map((hunk) => {
    const start = starts[hunk.from] ?? 0;
    const { from, to, insert } = difference(ended(lines.slice(hunk.from, hunk.to)), ended(hunk.lines));
    if (start + to <= before.length) return { from: start + from, to: start + to, insert };
    // The last line has no break of its own, so lines come and go there with the break before them.
    return { from: start + from - 1, to: before.length, insert: `\n${insert}`.slice(0, -1) };
  });
}

function underline(doc: Text, path: string, { place, message }: Problem, severity: "error" | "warning"): Diagnostic[] {
  if (place?.file !== path || place.line > doc.lines) return [];
  const line = doc.line(place.line);
  const at = (column: number) => Math.min(line.from + column, line.to);
  return [{ from: at(place.from), to: at(place.to), severity, message }];
}

/** Opens an editor on a script, and returns the way to close it. */
export function edit(parent: HTMLElement, path: string): () => void {
  /** What is yet to run, if there is any; or else what has run, which may be a gesture's preview. */
  function scriptText(): string {
    const contents = project.files.value.get(path);
    const run = outline.scripts.find((script) => script.path === path)?.text;
    return (project.isUnsent(path) ? textOf(contents) : undefined) ?? run ?? "";
  }
  /** When the last key was typed, and the step of the history that it went into. */
  let typedAt = -Infinity;
  let typedStep = -1;

  function send(transaction: Transaction): void {
    const isTyping = transaction.isUserEvent("input.type") || transaction.isUserEvent("delete");
    const small = Math.abs(transaction.newDoc.length - transaction.startState.doc.length) <= 2;
    const merge =
      isTyping &&
      small &&
      performance.now() - typedAt < BURST_MS &&
      (project.isUnsent(path) || typedStep === outline.peek().step);
    typedAt = isTyping && small ? performance.now() : -Infinity;
    const printed = outline.peek().output;
    const text = transaction.newDoc.sliceString(0, undefined, scriptText().includes("\r\n") ? "\r\n" : "\n");
    project.write([[path, encode(text)]], { merge, isTyped: true }).then(
      () => {
        typedStep = outline.peek().step;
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
      highlightActiveLine(),
      bracketMatching(),
      keymap.of(defaultKeymap),
      assistance,
      highlighting,
      marker,
      lighting,
      EditorView.updateListener.of((update) => followCursor(path, update)),
      EditorView.lineWrapping,
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Script", tabindex: "0" }),
      EditorView.updateListener.of(({ transactions }) => {
        transactions
          .filter((transaction) => transaction.docChanged && !transaction.annotation(fromProject))
          .forEach(send);
      }),
    ],
  });

  const stops = [
    ...followSelection(view, path),
    effect(() => {
      const text = scriptText().replace(/\r\n?/g, "\n");
      const { error, warnings, checking } = outline;
      const shown = view.state.doc.toString();
      if (text !== shown) {
        const changes = differences(shown, text);
        const isTyping = performance.now() - typedAt < 2 * BURST_MS;
        view.dispatch({ changes, annotations: fromProject.of(true) });
        if (!isTyping) reveal(view, (changes[0]?.from ?? 0) + 1);
      }
      const mistake = error ?? frameTrouble.value;
      // Until the text has been run and checked, the editor carries the old underlines along with it.
      if (project.isUnsent(path) || checking) return;
      const found = warnings.flatMap((warning) => underline(view.state.doc, path, warning, "warning"));
      view.dispatch(setDiagnostics(view.state, mistake ? underline(view.state.doc, path, mistake, "error") : found));
    }),
    effect(() => view.dispatch({ effects: moveMarker.of(insertion.value.file === path ? insertion.value.line : 0) })),
  ];
  return () => {
    for (const stop of stops) stop();
    view.destroy();
  };
}
