// Runs the film's debugging callbacks as the playhead moves, and shows what it watches.
import { effect, signal } from "@preact/signals";
import { perform } from "../console/entries";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { outline, playhead, playing, project } from "../state";

const watched = signal<[string, string][]>([]);
/** Frames still to be observed. */
let waiting: number[] = [];
let last = -1;
let working = false;

async function work(): Promise<void> {
  working = true;
  try {
    for (let frame = waiting.shift(); frame !== undefined; frame = waiting.shift()) {
      const found = await project.ask("observe", { frame });
      say("output", found.output);
      watched.value = found.watched;
    }
  } catch (error) {
    waiting = [];
    say("error", `${describe(error)}\nCallbacks are off until: debug on`);
    await perform("debug off");
  } finally {
    working = false;
  }
}

effect(() => {
  if (!outline.debugging || outline.revision === 0) return;
  const frame = playhead.value;
  // Playback may leave frames out, but a callback hears of each unless it falls seconds behind.
  const skipped = playing.peek() && frame > last && frame - last < 12 ? frame - last - 1 : 0;
  waiting = [...waiting.slice(-100), ...Array.from({ length: skipped + 1 }, (_, index) => frame - skipped + index)];
  last = frame;
  if (!working) void work();
});

export function Watches() {
  if (!outline.debugging || watched.value.length === 0) return null;
  return (
    <table class="watches" aria-label="Watched values">
      {watched.value.map(([label, value], index) => (
        <tr key={index}>
          <th>{label}</th>
          <td>{value}</td>
        </tr>
      ))}
    </table>
  );
}
