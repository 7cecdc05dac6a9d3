// Edits the words of a text or a formula where it stands in the picture.
import { useLayoutEffect, useRef } from "preact/hooks";
import { perform, word } from "../console/entries";
import { asTex } from "../inspector/infix";
import { playhead } from "../state";
import { canvasHeight } from "../viewer/screen";
import { HEIGHT, extentOf, frameWidth } from "./geometry";
import { editing } from "./picking";
import { boxes, rowOf } from "./selection";

/** The least and the greatest size of its letters, in the page's pixels. */
const LETTERS = [15, 44] as const;

export function WordEditor({ address, first }: { address: string; first?: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const isDone = useRef(false);
  const row = rowOf(address);
  const words = useRef(row?.words ?? "").current;
  const frame = useRef(playhead.peek()).current;
  const isFormula = row?.command === "math";
  useLayoutEffect(() => {
    const own = field.current;
    if (!own) return;
    own.value = first ?? words;
    own.focus({ preventScroll: true });
    own.setSelectionRange(first ? first.length : 0, own.value.length);
  }, [first, words]);

  /** Words that cannot be used stay in the field after Enter, to be mended. */
  async function finish(keep: boolean, mayStay: boolean): Promise<void> {
    const typed = field.current?.value ?? words;
    if (isDone.current) return;
    isDone.current = true;
    const isWritten =
      !keep ||
      typed === words ||
      !typed.trim() ||
      (await perform(`change-thing ${word(address)} text ${word(isFormula ? asTex(typed) : typed)}`, frame));
    isDone.current = isWritten || !mayStay;
    if (!isDone.current) return;
    if (document.activeElement === field.current) document.querySelector<HTMLElement>(".viewer canvas")?.focus();
    if (editing.peek()?.address === address) editing.value = undefined;
  }

  function key(event: KeyboardEvent): void {
    const isEnter = event.key === "Enter" && (!event.shiftKey || isFormula);
    if (event.isComposing || !(isEnter || event.key === "Escape")) return;
    event.preventDefault();
    void finish(isEnter, true);
  }

  const corners = boxes.value.find((box) => box.address === address)?.corners;
  const [low, high] = extentOf(corners?.length ? corners : [[0, 0]]);
  const pixels = canvasHeight.value / HEIGHT;
  const share = (own: number) => `${Math.max(12, Math.min(50 + 100 * own, 88))}%`;
  const letters = isFormula
    ? 0
    : Math.min(
        ((high[1] - low[1]) * pixels * 1.2) / words.split("\n").length,
        (2 * (high[0] - low[0]) * pixels) / (words.length + 1),
      );
  const style = {
    left: share((low[0] + high[0]) / 2 / frameWidth()),
    top: `${Math.max(5, Math.min(50 - (50 * (low[1] + high[1])) / HEIGHT, 95))}%`,
    minWidth: `min(${Math.max((high[0] - low[0]) * pixels + 24, 160)}px, 96%)`,
    minHeight: `${(high[1] - low[1]) * pixels + 16}px`,
    fontSize: `${Math.max(LETTERS[0], Math.min(letters, LETTERS[1]))}px`,
  };
  return (
    <textarea
      ref={field}
      class={isFormula ? "words formula" : "words"}
      aria-label={isFormula ? "Formula in TeX" : "Words"}
      dir="auto"
      rows={1}
      spellcheck={!isFormula}
      style={style}
      onKeyDown={key}
      onBlur={() => void finish(true, false)}
    />
  );
}
