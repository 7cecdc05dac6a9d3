// The rule across the script that shows where console entries will be written.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** The line that the rule lies under, counted from 1; 0 for none. */
export const moveMarker = StateEffect.define<number>();

const rule = Decoration.line({ class: "insertion" });

export const marker = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(rules, { effects, changes, newDoc }) {
    const line = effects.findLast((effect) => effect.is(moveMarker))?.value;
    if (line === undefined) return rules.map(changes);
    return line < 1 || line > newDoc.lines ? Decoration.none : Decoration.set(rule.range(newDoc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});
