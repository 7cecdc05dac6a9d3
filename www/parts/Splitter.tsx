// The bar between two panels. It sizes the one after it, through a CSS variable of its name.
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { drag } from "./drag";
import { recall, remember } from "./remembered";

const KEY_STEP = 24;

interface Props {
  name: string;
  /** It stands upright, between panels that are side by side. */
  upright?: boolean;
}

export function Splitter({ name, upright = false }: Props) {
  const bar = useRef<HTMLDivElement>(null);
  /** A percentage of the two panels' container; 0 leaves it to the style sheet. */
  const share = useSignal(Number(recall(`layout.${name}`)) || 0);
  const length = (element?: Element | null) => element?.getBoundingClientRect()[upright ? "width" : "height"] ?? 1;
  const size = () => length(bar.current?.nextElementSibling);

  function resize(pixels: number): void {
    share.value = Math.max(8, Math.min((pixels / length(bar.current?.parentElement)) * 100, 85));
  }

  useLayoutEffect(() => {
    document.body.style.setProperty(`--${name}`, share.value ? `${share.value}%` : "");
    remember(`layout.${name}`, String(share.value));
  }, [name, share.value]);

  return (
    <div
      ref={bar}
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label={`Size of the ${name}`}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(share.value || 33)}
      onDblClick={() => (share.value = 0)}
      onPointerDown={(press) => {
        const start = size();
        press.preventDefault();
        drag(press, { move: (x, y) => resize(start - (upright ? x : y)) });
      }}
      onKeyDown={(event) => {
        const by = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key];
        if (!by) return;
        event.preventDefault();
        resize(size() + by * KEY_STEP);
      }}
    />
  );
}
