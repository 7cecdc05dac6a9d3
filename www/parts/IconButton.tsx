import type { LucideIcon } from "lucide-preact";

interface Props {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function IconButton({ icon: Icon, label, shortcut, pressed, disabled, onClick }: Props) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button class="icon" aria-label={label} title={title} aria-pressed={pressed} disabled={disabled} onClick={onClick}>
      <Icon size={16} />
    </button>
  );
}
