// A row of keys for each symbol.
import { computed, signal } from "@preact/signals";
import { Repeat } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ShotOutline } from "../../pkg/flyby";
import { perform, word } from "../console/entries";
import { drag } from "../parts/drag";
import { outline, seek, shot } from "../state";
import { Poses } from "./Poses";
import { frameAt, pixelsAt, visible } from "./geometry";
import {
  type Key,
  type Place,
  type Track,
  chosenTrack,
  idOf,
  inLastingOrder,
  keyDown,
  keyed,
  placeOf,
  pressKey,
  selectedIds,
  selection,
  takeFocus,
} from "./selection";
import "./keys.css";

/** The symbols that have a track in any shot or overlay. */
export const trackNames = computed(() => [
  ...new Set(keyed.value.flatMap(({ tracks }) => tracks.map(({ name }) => name))),
]);

/** The rectangle that is being dragged out, on the screen. */
const marquee = signal<DOMRect>();

/** The attributes that a key has both here and in the curve editor. */
export function keyAttributes(place: Place, { value, law, id }: Key) {
  const locked = id === undefined;
  return {
    class: `key ${law}${locked ? " locked" : ""}`,
    "aria-label": `key ${place.name} ${place.frame}`,
    "aria-pressed": selectedIds.value.has(idOf(place)),
    "data-place": JSON.stringify(place),
    title: `${place.name} ${value} on frame ${place.frame}, ${law}${locked ? "; made by a loop, a motion file or Scheme" : ""}`,
  };
}

/** The keys that belong on the timeline: those past the end of a shot would seem to be the next one's. */
export function keysWithin(within: ShotOutline, track: Track): Key[] {
  return within === outline.shots.at(-1) ? track.keys : track.keys.filter(({ frame }) => frame < within.frames);
}

export function addKey(event: MouseEvent, name: string): void {
  if (event.target instanceof HTMLButtonElement) return;
  seek(Math.round(frameAt(event.clientX)));
  void perform(`record ${word(name)}`);
}

export function pressEmpty(press: PointerEvent): void {
  // A finger on empty track scrolls it.
  if (press.button !== 0 || press.pointerType === "touch") return;
  takeFocus(press);
  const before = press.shiftKey ? selection.value : [];
  drag(press, {
    click: () => (selection.value = before),
    end: () => (marquee.value = undefined),
    move(x, y) {
      const box = (marquee.value = new DOMRect(press.clientX, press.clientY, x, y));
      const inside = [...document.querySelectorAll<HTMLElement>(".timeline .key")].filter((key) => {
        const { left, right, top, bottom } = key.getBoundingClientRect();
        return right > box.left && left < box.right && bottom > box.top && top < box.bottom;
      });
      selection.value = [...before, ...inside.map((key) => JSON.parse(key.dataset.place ?? "") as Place)];
    },
  });
}

export function Marquee() {
  const box = marquee.value;
  if (!box) return null;
  const style = {
    left: `${box.left}px`,
    top: `${box.top}px`,
    width: `${Math.abs(box.width)}px`,
    height: `${Math.abs(box.height)}px`,
  };
  return <div class="marquee" style={style} />;
}

function Keys({ within, track }: { within: ShotOutline; track: Track }) {
  const keys = keysWithin(within, track);
  const [from, to] = visible.value;
  const end = within.frames;
  const bar = (kind: string, first: number, last: number) => (
    <div
      class={kind}
      style={{ left: `${pixelsAt(within.start + first)}px`, width: `${Math.max(0, pixelsAt(last - first))}px` }}
    />
  );
  if (track.samples) return bar("span driven", 0, end);
  const first = keys[0]?.frame ?? 0;
  const last = keys.length < track.keys.length ? end : (keys.at(-1)?.frame ?? 0);
  return (
    <>
      {bar("span", first, last)}
      {track.loops && bar("span looped", last, end)}
      {keys.length < track.keys.length && (
        <span
          class="beyond"
          style={{ left: `${pixelsAt(within.start + end)}px` }}
          title="Keys lie past the end of this shot; lengthen it to reach them"
        >
          +{track.keys.length - keys.length}
        </span>
      )}
      {inLastingOrder(keys, ({ id }) => id).map((key) => {
        const place = placeOf(within, track, key);
        const frame = within.start + key.frame;
        if (frame < from || frame > to) return null;
        return (
          <button
            key={key.id ?? `at ${key.frame}`}
            {...keyAttributes(place, key)}
            style={{ left: `${pixelsAt(frame)}px` }}
            onPointerDown={(press) => pressKey(press, place)}
            onKeyDown={(event) => keyDown(event, place)}
          />
        );
      })}
    </>
  );
}

export function TrackName({ name, chosen }: { name: string; chosen: boolean }) {
  const track = shot.value?.tracks.find((own) => own.name === name);
  // Where the name is too long, its owner is cut short and its field is not.
  const field = name.lastIndexOf(".") + 1;
  return (
    <div class="name">
      <button
        class="symbol"
        title={name}
        aria-label={`track ${name}`}
        aria-pressed={chosen}
        onClick={() => (chosenTrack.value = name)}
      >
        <span>{name.slice(0, field)}</span>
        <span>{name.slice(field)}</span>
      </button>
      {track && !track.samples && (
        <button
          class="icon"
          aria-label={`Loop ${name}`}
          title={`Loop the keys of ${name}`}
          aria-pressed={track.loops}
          onClick={() => void perform(`loop ${name}${track.loops ? " off" : ""}`)}
        >
          <Repeat size={12} />
        </button>
      )}
    </div>
  );
}

type Owned = [within: ShotOutline, track: Track];

/** `isInner` is for the track of a thing, which stands under that thing's row. */
export function TrackRow({ name, owned, isInner }: { name: string; owned: Owned[]; isInner?: boolean }) {
  return (
    <div class={isInner ? "row inner" : "row"}>
      <TrackName name={name} chosen={false} />
      <div class="lane" onDblClick={(event) => addKey(event, name)}>
        {owned.map(([within, track]) => (
          <Keys key={within.name} within={within} track={track} />
        ))}
      </div>
    </div>
  );
}

/** `children` are the rows of things. The symbols that belong to none follow them. */
export function Tracks({ children }: { children: ComponentChildren }) {
  const all = keyed.value.flatMap((within) => within.tracks.map((track): Owned => [within, track]));
  const free = Map.groupBy(
    all.filter(([, { thing }]) => thing === undefined),
    ([, { name }]) => name,
  );
  return (
    <div class="rows" onPointerDown={(press) => !(press.target as Element).closest(".name") && pressEmpty(press)}>
      {children}
      <Poses />
      {[...free].map(([name, owned]) => (
        <TrackRow key={name} name={name} owned={owned} />
      ))}
      {all.length + outline.sequences.length === 0 && shot.value?.empty && (
        <p class="hint">Each thing of the shot gets a bar here, from its entrance to its exit.</p>
      )}
    </div>
  );
}
