import type { Signal } from "@preact/signals";

export function Swatch({ label, of }: { label: string; of: Signal<string> }) {
  return (
    <input
      type="color"
      aria-label={label}
      title={label}
      value={of.value}
      onInput={(event) => (of.value = event.currentTarget.value)}
    />
  );
}
