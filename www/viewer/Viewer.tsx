import { computed, effect, untracked } from "@preact/signals";
import { X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { perform } from "../console/entries";
import { Presentation } from "../controls/Presentation";
import * as connected from "../controls/connections";
import { Overlay } from "../drawing/Overlay";
import { drawing } from "../drawing/sheet";
import { IconButton } from "../parts/IconButton";
import {
  gpuState,
  jumps,
  outline,
  pingPong,
  painters,
  playhead,
  playing,
  presenting,
  project,
  ready,
  shot,
  speed,
} from "../state";
import { Outlines } from "../things/Outlines";
import { doubleClick, pictureKey, pressPicture } from "../things/picking";
import { isSelecting } from "../things/selection";
import { WorkshopPane } from "../workshop/Workshop";
import { Watches } from "./Watches";
import { play, shortfall } from "./playback";
import { type Place, notice, wantedPlace } from "./notice";
import { Screen, frameTrouble, shownWidth, trouble } from "./screen";
import { key, press, wheel } from "./steering";
import { Still, convergence, held } from "./still";
import "./viewer.css";

// Playback starts over only when one of these changes, and runs on through other edits.
const first = computed(() => outline.playback[0]);
const last = computed(() => outline.playback[1]);
const rate = computed(() => outline.fps * speed.value);
/** A film of one frame has nothing to play, and is better shown in full. */
const moving = computed(() => playing.value && outline.frames > 1);

const hasCard = computed(() => gpuState.value?.kind === "ready");

const isBare = computed(
  () => isSelecting.value && shownWidth.value > 0 && shot.value?.empty === true && outline.overlays.length === 0,
);

function drive(canvas: HTMLCanvasElement): () => void {
  const screen = new Screen(canvas);
  const still = new Still(screen);
  return effect(() => {
    // Reading these asks again after every edit, at every new size, and when the graphics card comes or goes.
    hasCard.valueOf();
    if (held.value === "ending") return undefined;
    if (!moving.value) {
      painters.isCompiling.valueOf();
      return outline.revision > 0 && screen.room.value
        ? still.request(playhead.value, project.quickWrites.value, held.value)
        : undefined;
    }
    const run = {
      rate: rate.value,
      first: first.value,
      last: last.value,
      pingPong: pingPong.value,
      jumps: jumps.value,
    };
    still.yieldToPlayback();
    return untracked(() => play(screen, run));
  });
}

function LineButton({ place }: { place: Place | undefined }) {
  return place ? <button onClick={() => (wantedPlace.value = place)}>Show the line</button> : null;
}

function Notices() {
  const { error, pending, previewing } = outline;
  const shown = project.hasRun ? "This is the last good film." : "The film appears when this is mended.";
  const message = trouble.value ?? (error && `${error.full.split("\n")[0] ?? ""}\n${shown}`);
  return (
    <>
      {!message && isBare.value && <p class="waiting">Press Add, or drop a file here</p>}
      {!message && (!ready.value || shownWidth.value === 0) && <p class="waiting">Starting…</p>}
      <div class="notices">
        {project.busy.value && shownWidth.value > 0 && <p>Running… Escape stops it</p>}
        {convergence.value && <p>Sample {convergence.value.join(" of ")}</p>}
        {shortfall.value && <p>Keeping time: {shortfall.value}</p>}
        {(pending || previewing) && (
          <p class="pending">
            Pending
            {pending && <button onClick={() => void perform("commit")}>Commit</button>}
            {pending && <button onClick={() => void perform("revert")}>Revert</button>}
          </p>
        )}
      </div>
      {message ? (
        <div class="trouble">
          <p role="alert">{message}</p>
          <LineButton place={(trouble.value ? frameTrouble.value : error)?.place} />
        </div>
      ) : (
        <div class="told" role="status" aria-label="Notice">
          {notice.value && (
            <>
              <p>{notice.value.message}</p>
              <LineButton place={notice.value.place} />
              {notice.value.offer && <button onClick={notice.value.offer.choose}>{notice.value.offer.label}</button>}
              <IconButton icon={X} label="Dismiss" onClick={() => (notice.value = undefined)} />
            </>
          )}
        </div>
      )}
    </>
  );
}

export function Viewer() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => (canvas.current ? drive(canvas.current) : undefined), []);
  const { width, height } = outline;
  return (
    <section class="viewer" aria-label="Viewer">
      <canvas
        ref={canvas}
        role="img"
        aria-label="Frame buffer"
        tabIndex={0}
        class={`${shownWidth.value > 0 ? "painted" : ""} ${isSelecting.value ? "selecting" : ""}`}
        style={{ "--aspect": width / height }}
        onPointerEnter={() => project.prefetch()}
        onPointerDown={(event) => connected.press(event) || (isSelecting.value ? pressPicture : press)(event)}
        onDblClick={(event) => isSelecting.value && void doubleClick(event)}
        onPointerMove={connected.hover}
        onWheel={(event) => connected.wheel(event) || wheel(event)}
        onKeyDown={(event) => connected.key(event) || (isSelecting.value && pictureKey(event)) || key(event)}
        onContextMenu={(event) => event.preventDefault()}
      />
      {isSelecting.value && <Outlines />}
      {drawing.value && <Overlay />}
      <WorkshopPane />
      {presenting.value && <Presentation />}
      <Watches />
      <Notices />
    </section>
  );
}
