// The panel beside the picture: the fields of the selection, of the shot and of the film, and the knobs.
import { computed } from "@preact/signals";
import { Palette } from "../drawing/Palette";
import { drawing } from "../drawing/sheet";
import { Knobs } from "../knobs/Knobs";
import { type Tab, tab } from "../state";
import { selected } from "../things/selection";
import { Workshop } from "../workshop/Workshop";
import { station } from "../workshop/bench";
import { FilmPage, ShotPage } from "./Settings";
import { SelectionPage } from "./Selection";
import "./inspector.css";

const PAGES = {
  selection: ["Selection", SelectionPage],
  shot: ["Shot", ShotPage],
  film: ["Film", FilmPage],
  knobs: ["Knobs", Knobs],
} as const;
const TABS = Object.keys(PAGES) as Tab[];

/** With nothing selected, the tab that was open before comes back. */
let other: Tab = "knobs";
const shown = computed((): Tab => {
  if (tab.value !== "selection") return (other = tab.value);
  return selected.value.length > 0 ? "selection" : other;
});

function stepTab(event: KeyboardEvent): void {
  const open = TABS.filter((own) => own !== "selection" || selected.peek().length > 0);
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = by && open.at((open.indexOf(shown.peek()) + by) % open.length);
  if (!next) return;
  event.preventDefault();
  tab.value = next;
  document.getElementById(`tab-${next}`)?.focus();
}

export function Inspector() {
  if (station.value) return <Workshop at={station.value} />;
  if (drawing.value) {
    return (
      <section class="panel" aria-label="Drawing">
        <header>
          <h2>Draw</h2>
          <button class="quiet" onClick={() => (drawing.value = false)}>
            Done
          </button>
        </header>
        <Palette />
      </section>
    );
  }
  const Page = PAGES[shown.value][1];
  return (
    <section class="inspector panel" aria-label="Inspector">
      <div role="tablist" aria-label="Inspect" onKeyDown={stepTab}>
        {TABS.map((own) => (
          <button
            key={own}
            id={`tab-${own}`}
            role="tab"
            aria-selected={own === shown.value}
            tabIndex={own === shown.value ? 0 : -1}
            disabled={own === "selection" && selected.value.length === 0}
            onClick={() => (tab.value = own)}
          >
            {PAGES[own][0]}
          </button>
        ))}
      </div>
      <div class="page" role="tabpanel" aria-labelledby={`tab-${shown.value}`}>
        <Page />
      </div>
    </section>
  );
}
