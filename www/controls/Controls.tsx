// Shows the controls that a script or a tool has made.
import type { Widget } from "../../pkg/flyby";
import { List } from "./Widgets";
import { lookAgain, operate } from "./board";
import "./controls.css";

export function Controls({ widgets }: { widgets: Widget[] }) {
  return widgets.every(({ kind }) => kind === "connection") ? null : (
    <div class="controls" role="group" aria-label="Controls">
      <List widgets={widgets} operator={{ operate, lookAgain }} />
    </div>
  );
}
