// A drag along the timeline that stands for a command.
import { Gesture } from "../console/entries";
import { drag } from "../parts/drag";
import { outline } from "../state";
import { heldFrames, pixelsPerFrame } from "./geometry";

interface Editing {
  /** Gets the frames moved along and the pixels moved down. Gives the entry, and what to do once it shows. */
  entry: (frames: number, down: number, event: PointerEvent) => [string, (() => void)?];
  ended?: (keep: boolean) => void;
  click?: () => void;
}

export function dragToEdit(press: PointerEvent, { entry, ended, click }: Editing): void {
  if (press.button !== 0) return;
  press.stopPropagation();
  const gesture = new Gesture();
  const scale = pixelsPerFrame.value;
  let last = "";
  drag(press, {
    click,
    move(x, y, event) {
      heldFrames.value ??= outline.frames;
      const [text, shown] = entry(x / scale, y, event);
      if (text !== last) gesture.show((last = text), shown);
    },
    end(keep) {
      void gesture.end(keep).finally(() => {
        heldFrames.value = undefined;
        ended?.(keep);
      });
    },
  });
}
