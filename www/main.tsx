import { effect } from "@preact/signals";
import { render } from "preact";
import { Console } from "./console/Console";
import { describe } from "./engine/helper";
import { Header } from "./header/Header";
import { Script } from "./script/Script";
import { addFiles } from "./script/files";
import { handleShortcut } from "./shortcuts";
import { locateInsertion, playing, refresh, shot } from "./state";
import { Timeline } from "./timeline/Timeline";
import { Viewer } from "./viewer/Viewer";
import { trouble } from "./viewer/screen";

render(
  <>
    <Header />
    <main>
      <Viewer />
      <Timeline />
    </main>
    <aside>
      <Script />
      <Console />
    </aside>
  </>,
  document.body,
);

addEventListener("keydown", handleShortcut);
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
// Caught on the way down, or the editor would paste a dropped file's bytes as text.
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void addFiles(event.dataTransfer.files);
  },
  { capture: true },
);

// Every edit gives a new outline, and so a new shot.
effect(() => {
  if (shot.value) locateInsertion().catch(() => undefined);
});

refresh().then(
  () => (playing.value = true),
  (error: unknown) => (trouble.value = `Flyby could not start: ${describe(error)}`),
);
