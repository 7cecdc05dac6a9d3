interface Props<T extends string> {
  label: string;
  value: T;
  /** Each value, and what it is called. */
  choices: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, value, choices, onChange }: Props<T>) {
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {choices.map(([own, called]) => (
          <option key={own} value={own}>
            {called}
          </option>
        ))}
      </select>
    </label>
  );
}
