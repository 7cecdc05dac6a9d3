import { effect, signal } from "@preact/signals";
import { ChartSpline, Copy, Magnet, Plus, Trash2, ZoomIn, ZoomOut } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { perform } from "../console/entries";
import { KEY_LAWS } from "../laws";
import { IconButton } from "../parts/IconButton";
import { singly } from "../parts/drag";
import { outline, playhead, shot } from "../state";
import { Cues, TimeTools } from "./Cues";
import { Curves } from "./Curves";
import { Overlays } from "./Overlays";
import { Ruler } from "./Ruler";
import { Shots, addShot, deleteShot } from "./Shots";
import { Things } from "./Things";
import { Thumbnails } from "./Thumbnails";
import { Marquee, Tracks } from "./Tracks";
import { Transport } from "./Transport";
import { Waveform } from "./Waveform";
import {
  MARGIN,
  NAMES_WIDTH,
  countsFrames,
  frameAt,
  heldFrames,
  pixelsAt,
  room,
  scrolled,
  scroller,
  snapping,
  zoom,
  zoomBy,
} from "./geometry";
import { changeLine, copyKeys, deleteKeys, keyAt, pasteKeys, selected } from "./selection";
import "./timeline.css";
import "./things.css";

const showsCurves = signal(false);

// A zoomed timeline turns the page when the playhead leaves it.
effect(() => {
  const frame = playhead.value;
  const x = ((room.peek() * zoom.peek()) / outline.peek().frames) * frame;
  if (x < scrolled.peek() || x > scrolled.peek() + room.peek() + MARGIN)
    scroller.peek()?.scrollTo({ left: x - room.peek() * 0.1 });
});

function KeyTools() {
  const [first] = selected.value;
  if (!first) {
    const name = outline.shots.length > 1 ? shot.value?.name : undefined;
    return name ? (
      <IconButton icon={Trash2} label={`Delete the shot ${name}`} onClick={singly(() => deleteShot(name))} />
    ) : null;
  }
  const law = keyAt(first)?.law ?? "";
  const setLaw = (to: string) => void perform(selected.value.map((place) => changeLine(place, `law ${to}`)).join("\n"));
  const duplicate = () => void copyKeys().then(pasteKeys);
  return (
    <>
      <select
        aria-label="Law"
        title="The way to the selected keys"
        value={law}
        onChange={(event) => setLaw(event.currentTarget.value)}
      >
        {KEY_LAWS.map((law) => (
          <option key={law}>{law}</option>
        ))}
        {!KEY_LAWS.includes(law) && <option disabled>{law}</option>}
      </select>
      <IconButton icon={Copy} label="Copy the keys to the playhead" onClick={duplicate} />
      <IconButton icon={Trash2} label="Delete the keys" shortcut="Delete" onClick={() => void deleteKeys()} />
    </>
  );
}

function Playhead() {
  return <div class="playhead" style={{ translate: `${NAMES_WIDTH + pixelsAt(playhead.value)}px` }} />;
}

function wheel(event: WheelEvent): void {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-Math.max(-60, Math.min(event.deltaY, 60)) / 150), frameAt(event.clientX));
}

export function Timeline() {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = (scroller.value = element.current ?? undefined);
    const observer = new ResizeObserver(
      () => (room.value = Math.max((box?.clientWidth ?? 0) - NAMES_WIDTH - MARGIN, 50)),
    );
    if (box) observer.observe(box);
    return () => observer.disconnect();
  }, []);

  // A key or a pose may lie past the end of the last shot, and must stay within reach.
  const { frames, shots, sequences } = outline;
  const last = shots.at(-1);
  const extent = Math.max(
    frames,
    heldFrames.value ?? 0,
    ...sequences.map(({ start, poses }) => start + (poses.at(-1)?.[0] ?? 0)),
    ...(last?.tracks ?? []).map(({ keys }) => (last?.start ?? 0) + (keys.at(-1)?.frame ?? 0)),
  );
  return (
    <section class="timeline" aria-label="Timeline" style={{ "--names": `${NAMES_WIDTH}px` }}>
      <Transport>
        <KeyTools />
        <TimeTools />
        <IconButton
          icon={ChartSpline}
          label="Curves"
          pressed={showsCurves.value}
          onClick={() => (showsCurves.value = !showsCurves.value)}
        />
      </Transport>
      <div
        ref={element}
        class="tracks"
        tabIndex={-1}
        onScroll={(event) => (scrolled.value = event.currentTarget.scrollLeft)}
        onWheel={wheel}
      >
        <div
          class={showsCurves.value ? "content fitted" : "content"}
          style={{ width: `${NAMES_WIDTH + Math.floor(pixelsAt(extent)) + MARGIN}px` }}
        >
          <div class="row ruler">
            <div class="name">
              <IconButton
                icon={Magnet}
                label="Snap"
                pressed={snapping.value}
                onClick={() => (snapping.value = !snapping.value)}
              />
              <IconButton
                icon={ZoomOut}
                label="Zoom out"
                shortcut="−"
                disabled={zoom.value === 1}
                onClick={() => zoomBy(1 / 1.5)}
              />
              <IconButton icon={ZoomIn} label="Zoom in" shortcut="+" onClick={() => zoomBy(1.5)} />
              <select
                aria-label="The ruler counts"
                value={String(countsFrames.value)}
                onChange={({ currentTarget }) => (countsFrames.value = currentTarget.value === "true")}
              >
                <option value="false">Seconds</option>
                <option value="true">Frames</option>
              </select>
            </div>
            <Ruler />
          </div>
          <div class="row shots">
            <div class="name">
              <span>Shots</span>
              <IconButton icon={Plus} label="Add a shot" onClick={singly(addShot)} />
            </div>
            <div class="lane">
              <Thumbnails />
              <Shots />
            </div>
          </div>
          <Cues />
          {outline.overlays.length > 0 && <Overlays />}
          {outline.sounds.length > 0 && <Waveform />}
          {showsCurves.value ? (
            <Curves />
          ) : (
            <Tracks>
              <Things />
            </Tracks>
          )}
          <Playhead />
        </div>
      </div>
      <Marquee />
    </section>
  );
}
