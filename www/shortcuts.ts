// Keys that work anywhere that they are not being typed.

import { playhead, project, seek, togglePlaying } from "./state";

const KEYS: Record<string, (step: number) => void> = {
  " ": togglePlaying,
  ArrowLeft: (step) => seek(playhead.value - step),
  ArrowRight: (step) => seek(playhead.value + step),
  Home: () => seek(0),
  End: () => seek(Infinity),
};

export function handleShortcut(event: KeyboardEvent): void {
  if (event.key === "Escape" && project.busy.value) project.interrupt();
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const owners = `textarea, select, dialog, [contenteditable], input:not([aria-label="Frame"])${event.key === " " ? ", button" : ""}`;
  const action = KEYS[event.key];
  if (event.target instanceof Element && event.target.closest(owners)) return;
  // Typing anywhere else starts a command.
  if (/^[\p{L}(]$/u.test(event.key)) document.querySelector<HTMLElement>('[aria-label="Command"]')?.focus();
  if (!action) return;
  event.preventDefault();
  action(event.shiftKey ? 10 : 1);
}
