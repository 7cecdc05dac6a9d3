// Runs commands: those that are typed, and those that the panels' gestures stand for.
import type { Outcome } from "../../pkg/flyby";
import { describe } from "../engine/helper";
import { latestOnly } from "../engine/latest";
import { chooseRenderer, jump, playhead, playing, presenting, project, seek, selection } from "../state";
import { notice, tell } from "../viewer/notice";
import { say } from "./log";

/** An entry that runs longer than this is echoed before it ends. */
const ECHO_MS = 300;

/** Text as one word of a command, whatever is in it. */
export const word = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

type Action = (frame: number) => Promise<Outcome>;

const command = (entry: string, frame: number) => project.ask("command", { entry, playhead: frame });

/** Runs something on the project, and does what it asks of the page. */
export async function carryOut(action: Action, frame = playhead.peek(), move = jump): Promise<Outcome> {
  const outcome = await project.inTurn(() => action(frame));
  if (outcome.kind === "done") {
    if (outcome.playhead !== frame) move(outcome.playhead);
    playing.value = outcome.playing ?? playing.peek();
    presenting.value = outcome.presenting ?? presenting.peek();
    if (outcome.renderer) chooseRenderer(outcome.renderer);
    selection.value = outcome.selection ?? selection.peek();
  }
  return outcome;
}

/** Runs a typed entry. If it needs more lines, it does nothing and says what it waits for. */
export async function enter(typed: string): Promise<string | undefined> {
  // The prompt indents each line of a block, and cannot know which is its last.
  const entry = typed.replace(/\n\s+end$/i, "\nend");
  const frame = playhead.value;
  let echoed = false;
  const echo = () => {
    if (!echoed) say("entry", entry);
    echoed = true;
  };
  const timer = setTimeout(echo, ECHO_MS);
  try {
    const outcome = await carryOut(() => command(entry, frame), frame, seek);
    if (outcome.kind === "unfinished") return outcome.message;
    echo();
    if (outcome.kind === "failed") {
      say("output", outcome.output);
      say("error", outcome.problem.full);
      return undefined;
    }
    outcome.output.forEach((text, index) => say(index % 2 ? "tree" : "output", text));
    for (const edit of outcome.edits) say("edit", edit);
    for (const note of outcome.notes) say("note", note);
    if (/^\W*frame\b/im.test(entry) && !outcome.playing) seek(outcome.playhead);
  } catch (error) {
    echo();
    say("error", `${describe(error)} The film is as it was.`);
  } finally {
    clearTimeout(timer);
  }
  return undefined;
}

/**
 * A command, or what spells it when its turn comes. That sees the film as the edits before it have left it, however fast
 * they were asked for. If it gives nothing, there is nothing to do.
 */
export type Entry = string | (() => string | undefined | Promise<string | undefined>);

/** Runs the command that a gesture stands for, at the playhead or at a frame, and gives what came of it. */
export const attempt = (entry: Entry, at?: number): Promise<Outcome | undefined> =>
  act(
    async (frame) => command((typeof entry === "string" ? entry : await entry()) ?? "", at ?? frame),
    "",
    () => undefined,
  );

/** The same, and returns whether it worked. */
export const perform = async (entry: Entry, at?: number): Promise<boolean> =>
  (await attempt(entry, at))?.kind === "done";

/** Tells only what came of an action. */
export async function act(action: Action, about = "", move?: (frame: number) => void): Promise<Outcome | undefined> {
  try {
    const outcome = await carryOut(action, undefined, move);
    if (outcome.kind === "failed") {
      say("error", about + outcome.problem.message);
      tell(outcome.problem);
    }
    if (outcome.kind !== "done") return outcome;
    if (outcome.edits.length > 0) notice.value = undefined;
    say("output", outcome.output.join(""));
    for (const edit of outcome.edits.slice(0, 12)) say("edit", edit.replace(/\n[^]*/, " …"));
    for (const note of outcome.notes) say("note", note);
    // The console may be hidden, and the user is looking at the picture. Warnings have their place in the script.
    const note = outcome.notes.find((own) => !/^\S+:\d+:\d+: /.test(own));
    if (note && outcome.selection) tell({ message: note });
    return outcome;
  } catch (error) {
    say("error", describe(error));
    return undefined;
  }
}

/** Writes what is pending of some symbols into the script, or drops it if it cannot be written. Others stay pending. */
export async function commit(names: string[]): Promise<void> {
  const words = names.map(word).join(" ");
  if (words && !(await perform(`commit ${words}`))) await perform(`revert ${words}`);
}

/** A drag whose command is shown as it changes, and is run once at the end. */
export class Gesture {
  /** The last entry, and what to do once it shows. */
  #last?: [entry: string, shown?: () => void];
  #accepted?: string;
  #hasEnded = false;

  #preview = latestOnly(async ([entry, shown]: [string, (() => void)?]) => {
    if (this.#hasEnded) return;
    try {
      await project.inTurn(async () => {
        await project.ask("preview", { entry, playhead: playhead.peek() });
        this.#accepted = entry;
      });
      shown?.();
    } catch {
      // A drag may cross values that the film cannot take. Only the last is worth a message.
    }
  });

  /** `shown` is called if the entry works. */
  show(entry: string, shown?: () => void): void {
    this.#last = [entry, shown];
    void this.#preview(this.#last);
  }

  /** It takes its turn at once, so that an undo which follows it closely is about it. */
  async end(keep: boolean): Promise<void> {
    this.#hasEnded = true;
    const [last, shown] = this.#last ?? [];
    if (last === undefined) return;
    const finish = async (frame: number) => {
      // With no earlier value to fall back on, the entry itself says why it cannot be, and where.
      if (keep && this.#accepted === undefined) return command((this.#accepted = last), frame);
      try {
        if (keep && last !== this.#accepted) await project.ask("preview", { entry: last, playhead: frame });
        this.#accepted = last;
      } catch (error) {
        say("error", describe(error));
      }
      return command(keep ? (this.#accepted ?? "") : "", frame);
    };
    const outcome = await act(finish, "", () => undefined);
    if (keep && this.#accepted === last && outcome?.kind === "done") shown?.();
  }
}
