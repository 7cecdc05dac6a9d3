// The workshop's tools. Each has a palette beside the viewer, and a pane over it.
import { Axis3d, Grid3x3, Paintbrush, PenTool } from "lucide-preact";
import { IconButton } from "../parts/IconButton";
import { DigitiserPalette, DigitiserPane } from "./Digitiser";
import { TreePalette, TreePane } from "./Joints";
import { PainterPalette, PainterPane } from "./Painter";
import { PatchPalette, PatchPane } from "./Patches";
import { type Station, station } from "./bench";
import "./workshop.css";

const STATIONS = {
  paint: { icon: Paintbrush, label: "Paint", Palette: PainterPalette, Pane: PainterPane },
  digitise: { icon: PenTool, label: "Digitiser", Palette: DigitiserPalette, Pane: DigitiserPane },
  patches: { icon: Grid3x3, label: "Patch editor", Palette: PatchPalette, Pane: PatchPane },
  tree: { icon: Axis3d, label: "Tree editor", Palette: TreePalette, Pane: TreePane },
};

export function WorkshopPane() {
  const Pane = station.value && STATIONS[station.value].Pane;
  return Pane ? <Pane /> : null;
}

export function Workshop({ at }: { at: Station }) {
  const { label, Palette } = STATIONS[at];
  return (
    <section class="workshop panel" aria-label="Workshop">
      <header>
        <h2>{label}</h2>
        <button class="quiet" onClick={() => (station.value = undefined)}>
          Done
        </button>
      </header>
      <div class="palette">
        <div class="tools" role="toolbar" aria-label="Workshop tools">
          {Object.entries(STATIONS).map(([id, own]) => (
            <IconButton
              key={id}
              icon={own.icon}
              label={own.label}
              pressed={id === at}
              onClick={() => (station.value = id as Station)}
            />
          ))}
        </div>
        <Palette />
      </div>
    </section>
  );
}
