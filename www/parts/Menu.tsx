// A button that opens a list of choices. A choice with choices of its own shows those in its place, which suits a finger.
import { useSignal } from "@preact/signals";
import { ChevronLeft, ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  /** Whether it is in force, if it is one of some alternatives. */
  isChecked?: boolean;
  choose: (() => unknown) | MenuItem[];
}

interface Props {
  label: string;
  class: string;
  items: MenuItem[];
  /** Words beneath the choices. */
  note?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

function moveFocus(event: KeyboardEvent): void {
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const now = items.findIndex((item) => item === document.activeElement);
  const isTyped = (item: HTMLElement) => item.textContent.toLowerCase().startsWith(event.key);
  const typed = [...items.slice(now + 1), ...items].find(isTyped);
  const index = { ArrowDown: now + 1, ArrowUp: now - 1, Home: 0, End: -1 }[event.key];
  (index === undefined ? typed : items.at(index % items.length))?.focus();
  if (index !== undefined) event.preventDefault();
  // The page's own keys would step the film, or start a command.
  event.stopPropagation();
}

export function Menu({ label, items, note, disabled, children, class: look }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const inner = useSignal<MenuItem>();
  const shown = Array.isArray(inner.value?.choose) ? inner.value.choose : items;
  const focusFirst = () => list.current?.querySelector<HTMLElement>("button:not(.back)")?.focus();
  useLayoutEffect(() => {
    if (list.current?.matches(":popover-open")) focusFirst();
  }, [inner.value]);

  function place({ newState }: ToggleEvent): void {
    const { left = 0, bottom = 0 } = button.current?.getBoundingClientRect() ?? {};
    if (newState !== "open" || !list.current) return;
    inner.value = undefined;
    Object.assign(list.current.style, { left: `min(${left}px, 100vw - 220px)`, top: `${bottom + 4}px` });
    list.current.style.maxHeight = `calc(100dvh - ${bottom + 12}px)`;
  }

  function choose(item: MenuItem, { detail }: MouseEvent): void {
    // The second click of a double one would land on whatever the first has put there.
    if (detail > 1) return;
    if (Array.isArray(item.choose)) inner.value = item;
    else {
      list.current?.hidePopover();
      item.choose();
    }
  }

  return (
    <>
      <button
        ref={button}
        class={look}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        popovertarget={id}
        disabled={disabled}
      >
        {children}
      </button>
      <div
        ref={list}
        id={id}
        class="menu"
        popover="auto"
        role="menu"
        aria-label={label}
        onBeforeToggle={place}
        onToggle={({ newState }) => newState === "open" && focusFirst()}
        onKeyDown={moveFocus}
      >
        {inner.value && (
          <button class="back" role="menuitem" aria-label="Back" onClick={() => (inner.value = undefined)}>
            <ChevronLeft size={16} />
            {inner.value.label}
          </button>
        )}
        {shown.map((item) => (
          <button
            key={item.label}
            role={item.isChecked === undefined ? "menuitem" : "menuitemradio"}
            aria-checked={item.isChecked}
            aria-label={item.label}
            onClick={(event) => choose(item, event)}
          >
            {item.icon ? <item.icon size={16} /> : <i />}
            {item.label}
            {Array.isArray(item.choose) && <ChevronRight class="more" size={14} />}
          </button>
        ))}
        {note && <p aria-hidden="true">{note}</p>}
      </div>
    </>
  );
}
