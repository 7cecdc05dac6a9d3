// Keys that work anywhere that they are not being typed.
import { focusPrompt, restoreEntry } from "./console/Prompt";
import { perform } from "./console/entries";
import * as connected from "./controls/connections";
import { dialog, opened, outline, playhead, presenting, project, seek, selection, togglePlaying } from "./state";
import { saveFile } from "./storage/opening";
import { deleteThings, duplicate, group, named, selectAll, ungroup } from "./things/actions";
import { isSelecting, selected } from "./things/selection";
import { zoomBy } from "./timeline/geometry";
import { narrowPlayback } from "./timeline/playback-range";
import { copyKeys, deleteKeys, pasteKeys, selected as selectedKeys } from "./timeline/selection";
import { held } from "./viewer/still";

/** A key that is held down must not go on from the keys to their thing. */
function deleteChosen(_step: number, { repeat }: KeyboardEvent): void {
  if (selectedKeys.value.length > 0) void deleteKeys();
  else if (!repeat && isSelecting.value) void deleteThings();
}

/** What Ctrl+V does, which depends on whether keys or things were copied last. */
let paste: () => unknown = pasteKeys;

function copy(): void {
  const things = selectedKeys.peek().length > 0 ? [] : selected.peek();
  if (things.length === 0) void copyKeys();
  paste = things.length === 0 ? pasteKeys : () => perform(`copy-things ${named(things)} here`);
}
opened.subscribe(() => (paste = pasteKeys));

const PLAIN: Record<string, (step: number, event: KeyboardEvent) => unknown> = {
  " ": togglePlaying,
  ArrowLeft: (step) => seek(playhead.value - step),
  ArrowRight: (step) => seek(playhead.value + step),
  Home: () => seek(0),
  End: () => seek(Infinity),
  "[": () => narrowPlayback(0, playhead.value),
  "]": () => narrowPlayback(1, playhead.value),
  "+": () => zoomBy(1.5),
  "=": () => zoomBy(1.5),
  "-": () => zoomBy(1 / 1.5),
  Delete: deleteChosen,
  Backspace: deleteChosen,
  Escape: () => (selection.value = []),
};

/** Handles a key that is pressed with Ctrl, or Command on a Mac. Returns whether the key was one of the studio's. */
function handleChord({ key, shiftKey, target }: KeyboardEvent, typing: boolean): boolean {
  // A half-typed entry or name has an undo of its own. The script's is the project's.
  const isDraft =
    target instanceof HTMLTextAreaElement && !target.closest(".form")
      ? target.value !== ""
      : target instanceof Element && target.matches("input.name, [type=search], .draft");
  const letter = key.toLowerCase();
  if (letter === "s") void saveFile();
  else if (letter === "o") dialog.value = "films";
  else if (isDraft || dialog.value) return false;
  else if (letter === "z" && !shiftKey && restoreEntry()) return true;
  else if (letter === "z" || letter === "y") void perform(shiftKey || letter === "y" ? "redo" : "undo");
  else if (letter === "c" && !typing && !getSelection()?.toString()) copy();
  else if (letter === "v" && !typing) void paste();
  else if (typing || !isSelecting.value) return false;
  else if (letter === "a") void selectAll();
  else if (letter === "d") void duplicate();
  else if (letter === "g") void (shiftKey ? ungroup() : group());
  else return false;
  return true;
}

/** The control that a pointer last pressed. It has the focus only by the way, so Space still plays. */
let pressed: Element | undefined;

export function notePress({ target }: PointerEvent): void {
  // The button that opened a dialog gets the focus back when that closes.
  if (!dialog.peek()) pressed = (target instanceof Element && target.closest("button")) || undefined;
}

export function handleShortcut(event: KeyboardEvent): void {
  const within = (owners: string) => event.target instanceof Element && !!event.target.closest(owners);
  const typing = within('textarea, select, dialog, [contenteditable], input:not([type="range"])');
  if (event.key === "Escape" && project.busy.value) project.interrupt();
  // A film's own keys go on working after one of its controls has been touched.
  if (within(".controls") && !typing && /^\S$/u.test(event.key) && !event.defaultPrevented) connected.key(event);
  // An audience may only play and step.
  if (event.defaultPrevented || (presenting.value && !/^( |Arrow.*|Home|End)$/.test(event.key))) return;
  if (event.key === "F1") dialog.value = "help";
  else if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (!handleChord(event, typing)) return;
  } else {
    if (event.key === "Tab" && !dialog.peek()) pressed = undefined;
    const wasPressed = event.key === " " && event.target === pressed;
    if (wasPressed && pressed instanceof HTMLElement) pressed.blur();
    const owned =
      event.key === " " ? within("button, summary") && !wasPressed : within('input:not([aria-label="Frame"])');
    // Typing anywhere else starts a command.
    if (!typing && /^[\p{L}(]$/u.test(event.key)) focusPrompt();
    const action = PLAIN[event.key];
    if (!action || typing || dialog.peek() || owned || (event.altKey && event.key.startsWith("Arrow"))) return;
    // Escape also closes a menu, and abandons a drag, which leaves the selection as it is.
    if (event.key === "Escape" && (held.peek() || outline.peek().previewing || document.querySelector(":popover-open")))
      return;
    action(event.shiftKey ? 10 : 1, event);
  }
  event.preventDefault();
}
