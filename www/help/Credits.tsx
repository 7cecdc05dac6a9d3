import credits from "../../assets/CREDITS.md?raw";
import { Dialog } from "../parts/Dialog";

export function Credits() {
  const lines = credits.split("\n").slice(1).filter(Boolean);
  return (
    <Dialog title="Credits">
      <div tabIndex={0}>
        {lines.map((line) =>
          line.startsWith("#") ? <h3 key={line}>{line.slice(3)}</h3> : <p key={line}>{line.replace(/^- |`/g, "")}</p>,
        )}
      </div>
    </Dialog>
  );
}
