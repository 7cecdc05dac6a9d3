/** A press that moves less than this is a click. */
const SLACK = 3;

export interface Drag {
  /** Gets how far the pointer is from where it was pressed. */
  move: (x: number, y: number, event: PointerEvent) => void;
  /** `keep` is false after Escape, even if the pointer has not moved. It is not called for a click. */
  end?: (keep: boolean) => void;
  click?: () => void;
  /** `move` is called as soon as the browser knows of a move, where it can, and not only before it next draws. */
  isEager?: boolean;
}

/** Follows a press to its release. It listens on the window, since what was pressed may be redrawn meanwhile. */
export function drag(press: PointerEvent, { move, end, click, isEager }: Drag): void {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let moved = false;

  function finish(keep: boolean): void {
    listening.abort();
    if (moved || !keep) end?.(keep);
    else click?.();
  }

  function follow(event: PointerEvent): void {
    if (event.pointerId !== press.pointerId) return;
    const x = event.clientX - press.clientX;
    const y = event.clientY - press.clientY;
    moved ||= Math.hypot(x, y) >= SLACK;
    if (moved) move(x, y, event);
  }

  const kind = isEager && "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove";
  addEventListener(kind as "pointermove", follow, options);
  addEventListener("pointerup", (event) => event.pointerId === press.pointerId && finish(true), options);
  addEventListener("pointercancel", () => finish(false), options);
  addEventListener("keydown", (event) => event.key === "Escape" && finish(false), options);
}

/** For a button whose second click would act on what the first has just made, or put in its place. */
export const singly =
  (act: () => unknown) =>
  ({ detail }: MouseEvent): void => {
    if (detail <= 1) act();
  };
