// What `inspect` printed, folded by its indentation.
import { useState } from "preact/hooks";

/** Parts each line that is least indented, with the lines under it. */
function branches(lines: string[]): string[][] {
  const found: string[][] = [];
  for (const line of lines) {
    if (line.startsWith("  ")) found.at(-1)?.push(line.slice(2));
    else found.push([line]);
  }
  return found;
}

function Branch({ lines: [title, ...inside], open = false }: { lines: string[]; open?: boolean }) {
  const [unfolded, setUnfolded] = useState(open);
  if (inside.length === 0) return <div class="leaf">{title}</div>;
  return (
    <details open={unfolded} onToggle={(event) => setUnfolded(event.currentTarget.open)}>
      <summary>{title}</summary>
      {unfolded && branches(inside).map((lines, index) => <Branch key={index} lines={lines} />)}
    </details>
  );
}

export function Tree({ text }: { text: string }) {
  return (
    <div class="tree">
      {branches(text.split("\n")).map((lines, index) => (
        <Branch key={index} lines={lines} open />
      ))}
    </div>
  );
}
