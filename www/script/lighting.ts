// Ties the script to the selection: the lines of what is selected light up, and the cursor in a line selects its thing.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate } from "@codemirror/view";
import { effect } from "@preact/signals";
import { latestOnly } from "../engine/latest";
import { outline, playing, project, seek, selection, tab } from "../state";
import { afterPicture, lineOf, rowOf, selectedRows } from "../things/selection";
import { wantedPlace } from "../viewer/notice";

/** The pixels that stay in view around a line that is scrolled to. */
const MARGIN = 40;

/** The first and the last line of each thing, counted from 1. */
const light = StateEffect.define<[number, number][]>();
const lit = Decoration.line({ class: "lit" });

export const lighting = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, { effects, changes, newDoc }) {
    const stretches = effects.findLast((own) => own.is(light))?.value;
    if (!stretches) return lines.map(changes);
    const numbers = stretches.flatMap(([first, last]) =>
      Array.from({ length: last - first + 1 }, (_, index) => first + index),
    );
    return Decoration.set(
      numbers.filter((number) => number <= newDoc.lines).map((number) => lit.range(newDoc.line(number).from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

const selectLine = latestOnly(async ([file, line, mayGo]: [string, number, boolean]) => {
  await afterPicture();
  const [address, frame = 0] = (await project.change("thingOn", { file, line }).catch(() => undefined)) ?? [];
  if (address && selection.peek().map(lineOf).join() === address) return;
  if (address || selection.peek().length > 0) selection.value = address ? [address] : [];
  // Someone who is at the knobs keeps them.
  if (address && tab.peek() !== "knobs") tab.value = "selection";
  if (address && mayGo && !rowOf(address) && !playing.peek()) seek(frame);
});

/** A cursor that is only carried along by typing selects nothing, and only a click goes to another shot. */
export function followCursor(path: string, { transactions, state, docChanged }: ViewUpdate): void {
  const { head, empty } = state.selection.main;
  if (docChanged || !empty || outline.peek().error || !transactions.some((own) => own.isUserEvent("select"))) return;
  void selectLine([path, state.doc.lineAt(head).number, transactions.some((own) => own.isUserEvent("select.pointer"))]);
}

/** Scrolls the script to a place. Unlike the editor's own way, this leaves the page around it where it is. */
export function reveal(view: EditorView, place: number): void {
  view.requestMeasure({
    read: () => [view.lineBlockAt(Math.min(place, view.state.doc.length)), view.scrollDOM.clientHeight] as const,
    write([{ top, bottom }, height]) {
      view.scrollDOM.scrollTop = Math.min(top - MARGIN, Math.max(view.scrollDOM.scrollTop, bottom + MARGIN - height));
    },
  });
}

/** Returns the ways to stop. */
export function followSelection(view: EditorView, path: string): (() => void)[] {
  let shown = "";
  return [
    effect(() => {
      const rows = selectedRows.value.filter(({ file }) => file === path);
      const [first] = rows;
      const addresses = rows.map(({ address }) => address).join();
      const isNew = first && addresses !== shown && !view.hasFocus && first.lines[0] <= view.state.doc.lines;
      shown = addresses;
      view.dispatch({ effects: light.of(rows.map(({ lines }) => lines)) });
      if (isNew) reveal(view, view.state.doc.line(first.lines[0]).from);
    }),
    effect(() => {
      const place = wantedPlace.value;
      if (place?.file !== path) return;
      const line = view.state.doc.line(Math.min(place.line, view.state.doc.lines));
      const anchor = Math.min(line.from + place.from, line.to);
      // The script's column may have to be opened first.
      requestAnimationFrame(() => {
        wantedPlace.value = undefined;
        view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
        view.focus();
      });
    }),
  ];
}
