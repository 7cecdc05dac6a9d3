import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { dialog } from "../state";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  /** Stands in the header, after the title. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, tools, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    // Closing, and not just removing it, hands the focus back.
    return () => shown?.close();
  }, []);
  const close = () => (dialog.value = undefined);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onCancel={close}
      onClick={(event) => event.target === element.current && close()}
    >
      <header>
        <h2>{title}</h2>
        {tools}
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      <div class="contents">{children}</div>
    </dialog>
  );
}
