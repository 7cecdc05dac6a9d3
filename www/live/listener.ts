// Runs the lines that a client of the listener has sent, beside the film.
import type { Answer } from "../../server/messages";
import { carryOut } from "../console/entries";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { project } from "../state";

const MOST_OUTPUT = 1 << 20;

/** The symbol that a line gives a plain number, if that is all that it does. */
function slotOf(line: string): string | undefined {
  const found = /^\s*(?:\(adjust '([^\s()"]+) [-+.\de]+\)|adjust ([^\s()"]+) [-+.\de]+)\s*$/.exec(line);
  return found?.[1] ?? found?.[2];
}

/** Gives, for each line, the later one that overrules it with nothing but such values between. */
function overruled(lines: string[]): (number | undefined)[] {
  const later = new Map<string, number>();
  const found = new Array<number | undefined>(lines.length);
  for (let index = lines.length - 1; index >= 0; index--) {
    const slot = slotOf(lines[index] ?? "");
    if (slot === undefined) later.clear();
    else if (later.has(slot)) found[index] = later.get(slot);
    else later.set(slot, index);
  }
  return found;
}

const marked = (output: string) =>
  output.slice(0, MOST_OUTPUT).replace(/[^\r\n]*(\r\n?|\n)|[^\r\n]+$/g, (line) => `= ${line.trimEnd()}\n`);
const failure = (message: string) => `error: ${message.replace(/\s*[\r\n]\s*/g, " ")}\n`;

/** Nothing, if the entry needs more lines. */
async function reply(entry: string): Promise<string | undefined> {
  try {
    if (!entry.trim()) return "ok\n";
    // A colon and a JSON string is a whole entry, whatever lines it has.
    const isWhole = entry.startsWith(':"');
    const text = isWhole ? String(JSON.parse(entry.slice(1))) : entry;
    const outcome = await carryOut((frame) => project.ask("toolCommand", { entry: text, playhead: frame }));
    if (outcome.kind === "unfinished")
      return isWhole ? failure("the entry ends inside a block or a parenthesis; close it") : undefined;
    if (outcome.kind === "failed") return marked(outcome.output) + failure(outcome.problem.message);
    for (const edit of outcome.edits.slice(0, 12)) say("edit", edit.replace(/\n[^]*/, " …"));
    return `${marked(outcome.output.join(""))}ok\n`;
  } catch (error) {
    return failure(describe(error));
  }
}

export async function answer(lines: string[]): Promise<Omit<Answer, "id">> {
  const winners = overruled(lines);
  const replies = [] as (string | number)[];
  let rest = "";
  for (const [index, line] of lines.entries()) {
    const entry = rest ? `${rest}\n${line}` : line;
    const text = (rest ? undefined : winners[index]) ?? (await reply(entry));
    rest = text === undefined ? entry : "";
    replies.push(text ?? "");
  }
  return { text: replies.map((reply) => (typeof reply === "number" ? replies[reply] : reply)).join(""), rest };
}
