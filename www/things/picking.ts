// Presses and keys in the picture: they select things, and start the drags that move them.
import { signal } from "@preact/signals";
import { add } from "../adding/adding";
import { drag } from "../parts/drag";
import { playhead, project, seek } from "../state";
import { notice, show, tell } from "../viewer/notice";
import { type Extent, type Point, extentOf, overlaps, placeOf } from "./geometry";
import { type Follower, moving, nudge, selectedBoxes } from "./handling";
import { bodyOf, boxes, lookAtBoxes, lookAtCast, rowOf, select, selected, toggle } from "./selection";

/** How far from a line a press may be, in the page's pixels. */
const SLACK = { mouse: 5, touch: 14 };
const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export const marquee = signal<Extent>();
/** The thing whose words are being edited in place, and the letter that has started that, if one has. */
export const editing = signal<{ address: string; first?: string }>();

async function thingsAt(event: MouseEvent): Promise<string[]> {
  const [point, unit] = placeOf(event);
  const slack = unit * (event instanceof PointerEvent && event.pointerType === "touch" ? SLACK.touch : SLACK.mouse);
  const found = await project.change("pick", { point, slack, playhead: playhead.peek() }).catch(() => []);
  await lookAtCast();
  return found;
}

/** A group is picked whole, until a double click has gone into it. */
function lifted(address: string): string {
  const isOpen = (group: string) => selected.peek().some((own) => rowOf(own)?.within.includes(group));
  return rowOf(address)?.within.find((group) => !isOpen(group)) ?? address;
}

/** Selects what a rectangle from a point touches. If that is nothing, it says why the `backdrop` has not moved. */
function sweeping(start: Point, adds: boolean, backdrop: string | undefined): Follower {
  const before = adds ? selected.peek() : [];
  return {
    move: (event) => (marquee.value = extentOf([start, placeOf(event)[0]])),
    end(keep) {
      const swept = marquee.peek();
      marquee.value = undefined;
      if (!keep || !swept) return;
      const isFree = (address: string) =>
        rowOf(address)?.within.length === 0 && !rowOf(address)?.locked && !bodyOf(address);
      const caught = boxes
        .peek()
        .filter(
          ({ address, corners, shows }) =>
            shows && isFree(address) && corners.length > 0 && overlaps(extentOf(corners), swept),
        );
      const all = [...new Set([...before, ...caught.map(({ address }) => address)])];
      select(all.length === 0 && backdrop ? [backdrop] : all);
      if (all.length > 0) return;
      void lookAtBoxes().then(() => selectedBoxes(boxes.peek()).forEach(({ stays }) => stays && tell(stays)));
    },
  };
}

/** Tells which atom is at a point, if one is, and offers to single out its residue. */
async function nameAtom(point: Point): Promise<void> {
  const atom = await project.change("atom", { point, playhead: playhead.peek() }).catch(() => undefined);
  if (!atom) return;
  const { description, selecting } = atom;
  const choose = () => {
    notice.value = undefined;
    return add(selecting ?? "");
  };
  show({ message: description, offer: selecting ? { label: "Select residue", choose } : undefined });
}

export function pressPicture(press: PointerEvent): void {
  if (press.button !== 0 || !press.isPrimary) return;
  const [start] = placeOf(press);
  seek(playhead.peek());
  notice.value = undefined;
  const hits = thingsAt(press).then((found) => found.map(lifted));
  let follower: Promise<Follower> | undefined;

  async function decide(): Promise<Follower> {
    const [hit] = await hits;
    await lookAtBoxes();
    const hasOutline = boxes.peek().some(({ address, corners }) => address === hit && corners.length > 0);
    // What is selected can be dragged even at a frame where it does not show.
    const isHeld = selectedBoxes(boxes.peek()).some(
      ({ corners }) => corners.length > 0 && overlaps(extentOf(corners), [start, start]),
    );
    if (hit && hasOutline && !selected.peek().includes(hit)) select(press.shiftKey ? [...selected.peek(), hit] : [hit]);
    return hasOutline || isHeld ? moving(start) : sweeping(start, press.shiftKey, hit);
  }

  async function click(): Promise<void> {
    const found = [...new Set(await hits)];
    // With Alt, each click goes on to the thing behind.
    const hit = found[press.altKey ? (found.findIndex((own) => selected.peek().includes(own)) + 1) % found.length : 0];
    if (!press.shiftKey && !press.ctrlKey && !press.metaKey) select(hit ? [hit] : []);
    else if (hit) toggle(hit);
    if (hit) await nameAtom(start);
  }

  drag(press, {
    move: (_x, _y, event) => void (follower ??= decide()).then((own) => own.move(event)),
    end: (keep) => void follower?.then((own) => own.end(keep)),
    click: () => void click(),
    isEager: true,
  });
}

/** A handle may lie over another thing, and a click that drags nothing is meant for that. */
export async function clickThrough(press: PointerEvent): Promise<void> {
  const [hit] = (await thingsAt(press)).map(lifted);
  if (hit && rowOf(hit)?.command !== "space") select([hit]);
}

/** Edits the words of a thing in place, if it has any. Returns whether it has. */
export function editWords(address: string, first?: string): boolean {
  const row = rowOf(address);
  if (row?.words === undefined) return false;
  editing.value = { address, first };
  return true;
}

export async function doubleClick(event: MouseEvent): Promise<void> {
  const [hit] = await thingsAt(event);
  if (!hit) return;
  const within = rowOf(hit)?.within ?? [];
  const inner = [...within, hit][within.indexOf(lifted(hit)) + 1 || within.length] ?? hit;
  const isWords = rowOf(hit)?.words !== undefined;
  select([isWords ? hit : inner]);
  await lookAtBoxes();
  const reason = selectedBoxes(boxes.peek())[0]?.stays;
  if (editWords(hit)) return;
  if (reason && rowOf(hit)?.is_written === false) tell(reason);
  else if (rowOf(hit)?.layer === undefined)
    tell({ message: "these words come from the subtitles' file, which opens above the script" });
}

/** Returns whether the key was for the selection. */
export function pictureKey(event: KeyboardEvent): boolean {
  const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
  const [first, second] = selected.peek();
  const way = ARROWS[key];
  if (first === undefined || altKey || ctrlKey || metaKey) return false;
  if (way) nudge({ by: [way[0] * (shiftKey ? 20 : 2), way[1] * (shiftKey ? 20 : 2)] });
  else if (key === "Enter" || key === "F2") editWords(first);
  else if (second !== undefined || !/^[\p{L}\p{N}]$/u.test(key) || !editWords(first, key)) return false;
  event.preventDefault();
  return true;
}
