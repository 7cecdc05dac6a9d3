// Runs the command that adds something, and leaves that selected and in view.
import { act } from "../console/entries";
import { outline, playhead, project, seek, selection, shot, tab } from "../state";
import { enter } from "../things/Toolbar";
import { visitShot } from "../timeline/Shots";
import { station } from "../workshop/bench";

/**
 * Returns why it has failed, if it has. `step` is the step of the history that it belongs to, such as the one that has
 * brought in its file.
 */
export async function add(entry: string, step?: number, frame = playhead.peek()): Promise<string | undefined> {
  const joins = () => step === outline.peek().step && !outline.peek().can_redo;
  const run = (at: number) =>
    joins() ? project.ask("amend", { entry, playhead: at }) : project.ask("command", { entry, playhead: at });
  seek(frame);
  const before = selection.peek();
  const outcome = await act(run, "", seek);
  if (outcome?.kind !== "done") return outcome?.kind === "failed" ? outcome.problem.message : "";
  if (selection.peek() === before || station.peek()) return undefined;
  // In a dissolve or a fade, the new thing could hardly be seen.
  const own = shot.peek();
  if (own && playhead.peek() - own.start < Math.max(own.transitions[0], own.transitions[1])) visitShot(own.name);
  enter("select");
  tab.value = "selection";
  document.querySelector<HTMLElement>(".viewer canvas")?.focus({ preventScroll: true });
  return undefined;
}
