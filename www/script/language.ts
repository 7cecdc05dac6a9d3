// Colours for commands and for the Scheme among them.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  /** Open parentheses and braces. */
  depth: number;
  /** The next word names a command or a procedure. */
  head: boolean;
}

const language = StreamLanguage.define<State>({
  startState: () => ({ depth: 0, head: true }),
  languageData: { commentTokens: { line: ";" } },
  token(stream, state) {
    if (stream.sol() && state.depth === 0) state.head = true;
    if (stream.eatSpace()) return null;
    const head = state.head;
    state.head = false;
    if (stream.match(head && state.depth === 0 ? /^[;#].*/ : /^;.*/)) return "comment";
    if (stream.match(/^["“](\\.|[^"”\\])*["”]?/) ?? stream.match(/^#\\.\w*/)) return "string";
    if (stream.match(/^[([{]/)) {
      state.depth++;
      state.head = stream.current() === "(";
      return "bracket";
    }
    if (stream.match(/^[)\]}]/)) {
      state.depth = Math.max(0, state.depth - 1);
      return "bracket";
    }
    if (!stream.match(/^[^\s;()[\]{}"“]+/)) stream.next();
    if (/^([-+.]*\d|#)/.test(stream.current())) return "number";
    return head ? "keyword" : null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--link)" },
  { tag: tags.number, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.comment, tags.bracket], color: "var(--faint)" },
]);

export const highlighting = [language, syntaxHighlighting(colours)];
