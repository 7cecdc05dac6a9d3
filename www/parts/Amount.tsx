import type { Signal } from "@preact/signals";

interface Props {
  label: string;
  of: Signal<number>;
  least?: number;
  most: number;
}

export function Amount({ label, of, least = 1, most }: Props) {
  return (
    <label>
      {label}
      <input
        type="range"
        aria-label={label}
        min={least}
        max={most}
        value={of.value}
        onInput={(event) => (of.value = Number(event.currentTarget.value))}
      />
      <output>{of.value}</output>
    </label>
  );
}
