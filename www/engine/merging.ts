// Compares and merges texts line by line.
import { diffArrays } from "diff";
import { type Contents, encode, isEqual, textOf } from "./files";

/** Texts that differ in more lines than this are taken to differ in all. */
const MOST_EDITS = 2000;

/** Lines that take the place of those from one index up to another. */
export interface Hunk {
  from: number;
  to: number;
  lines: string[];
}

/** Splits a text into lines without their breaks, so that a last line is the same whether or not a break follows it. */
export const linesOf = (text: string): string[] => text.split(/\r?\n/);

export function hunks(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ from: 0, to: before.length, lines: after }];
  const found: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && found.at(-1)?.to !== at) found.push({ from: at, to: at, lines: [] });
    if (!added) at += value.length;
    const last = found.at(-1);
    if (last && added) last.lines = last.lines.concat(value);
    if (last && removed) last.to = at;
  }
  return found;
}

/** The lines of one text that another has nowhere. Blank ones do not count. */
export function linesLost(before: string, after: string): string[] {
  const kept = new Set(linesOf(after));
  return linesOf(before).filter((line) => line.trim() && !kept.has(line));
}

/** Gives the first of some versions that differs from another in the fewest lines. */
export function likest(versions: (Contents | undefined)[], other: Contents | undefined): Contents | undefined {
  const lines = linesOf(textOf(other) ?? "");
  const unlikeness = (version: Contents | undefined) =>
    hunks(linesOf(textOf(version) ?? ""), lines).reduce(
      (sum, hunk) => sum + hunk.to - hunk.from + hunk.lines.length,
      0,
    );
  const scores = versions.length > 1 ? versions.map(unlikeness) : [0];
  return versions[scores.indexOf(Math.min(...scores))];
}

/** Lines that a hunk adds beyond those that it replaces stand apart, so that they never collide with another's. */
function parted({ from, to, lines }: Hunk): Hunk[] {
  if (from === to || lines.length <= to - from) return [{ from, to, lines }];
  return [
    { from, to, lines: lines.slice(0, to - from) },
    { from: to, to, lines: lines.slice(to - from) },
  ];
}

export interface Merged {
  contents: Contents | undefined;
  /** Both changed the same lines, so some of the loser's are left out. */
  isContested: boolean;
}

/** Two versions that were made from one, as one. */
export function merged(base: Contents | undefined, winner: Contents | undefined, loser: Contents | undefined): Merged {
  if (isEqual(base, loser) || isEqual(winner, loser)) return { contents: winner, isContested: false };
  if (isEqual(base, winner)) return { contents: loser, isContested: false };
  const [old, first, second] = [base, winner, loser].map(textOf);
  if (old === undefined || first === undefined || second === undefined) return { contents: winner, isContested: true };

  const lineBreak = first.includes("\r\n") ? "\r\n" : "\n";
  const lines = linesOf(old);
  const won = hunks(lines, linesOf(first)).flatMap(parted);
  const isTwin = (a: Hunk, b: Hunk) => a.from === b.from && a.to === b.to && a.lines.join("\n") === b.lines.join("\n");
  const collide = (a: Hunk, b: Hunk) => a.from < a.to && b.from < b.to && a.from < b.to && b.from < a.to;
  const others = hunks(lines, linesOf(second))
    .flatMap(parted)
    .filter((own) => !won.some((other) => isTwin(other, own)));
  const kept = others.filter((own) => !won.some((other) => collide(other, own)));

  let result: string[] = [];
  let done = 0;
  for (const hunk of [...won, ...kept].sort((a, b) => a.from - b.from || a.to - b.to)) {
    result = result.concat(lines.slice(done, Math.max(done, hunk.from)), hunk.lines);
    done = Math.max(done, hunk.to);
  }
  const text = result.concat(lines.slice(done)).join(lineBreak);
  return { contents: encode(text), isContested: kept.length < others.length };
}
