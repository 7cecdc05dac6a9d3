// Every way to download a film, and the film as far as it is rendered.
import { signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { adapterName } from "../engine/gpu";
import { Choice } from "../parts/Choice";
import { Dialog } from "../parts/Dialog";
import { outline, perFilm, playhead, shot } from "../state";
import "./download.css";
import { finished } from "./finished";
import { type Progress, type Request, download, failure, progress, running } from "./job";

const VIDEOS = { mp4: "MP4 video", webm: "WebM video" };
const OTHERS = [
  ["gif", "GIF"],
  ["frames", "PNG frames in a ZIP"],
  ["still", "This frame as a PNG"],
  ["sheet", "Contact sheet"],
] as const;
const SIDES = {
  "720p": "1280 × 720",
  "1080p": "1920 × 1080",
  "1440p": "2560 × 1440",
  "4K": "3840 × 2160",
  Square: "1080 × 1080",
  Upright: "1080 × 1920",
  "4K upright": "2160 × 3840",
};
const SIZES = Object.entries(SIDES).map(([name, sides]) => [name, `${name}, ${sides}`] as const);
const GIF_WIDTHS = ["480", "640", "960", "1280", "1920"].map((width) => [width, `${width} pixels`] as const);
const DEPTHS = [
  ["8", "8 bits"],
  ["16", "16 bits"],
] as const;
const ALPHAS = [
  ["", "If the background is clear"],
  ["on", "Always"],
  ["off", "Never"],
] as const;

const SUBTITLINGS = [
  ["burn", "On the picture"],
  ["beside", "In a file beside it"],
  ["both", "Both"],
  ["none", "None"],
] as const;

const form = signal({
  format: "mp4",
  size: "",
  part: "film",
  widest: "640",
  depth: "8",
  alpha: "",
  prefix: "frame",
  subtitling: "burn",
  renderer: "cpu",
});
/** What has been typed for the film's symbols. */
const typed = perFilm<Record<string, string>>({});

/** A field for each symbol that the film sets, such as its language. */
function Settings() {
  const fields = outline.settings.map(([symbol, own]) => (
    <label class="field" key={symbol}>
      <span>{symbol}</span>
      <input
        value={Object.hasOwn(typed.value, symbol) ? typed.value[symbol] : own}
        onInput={(event) => (typed.value = { ...typed.value, [symbol]: event.currentTarget.value })}
      />
    </label>
  ));
  return (
    <details open={fields.length <= 3}>
      <summary>Another version</summary>
      {fields}
    </details>
  );
}

export function Downloading({ stage, done, frames, rate, sampled, cancel }: Progress) {
  const left = Math.ceil((frames - done) / rate);
  return (
    <div class="downloading">
      <span>
        {stage} {done} of {frames}
        {done === 0 && sampled === undefined && running.value?.gpu && " · the graphics card is starting"}
        {done <= 2 && sampled !== undefined && ` · the next is ${Math.floor(100 * sampled)}% done`}
        {done > 2 &&
          rate > 0 &&
          ` · ${rate.toFixed(rate < 10 ? 1 : 0)} frames a second · ${left < 100 ? `${left} s` : `${Math.round(left / 60)} min`} left`}
      </span>
      <progress aria-label="Download progress" value={done + (sampled ?? 0)} max={frames} />
      <button onClick={cancel}>Cancel</button>
    </div>
  );
}

/** Plays at the film's rate, holding the last finished frame over each gap. */
async function playDraft(
  canvas: HTMLCanvasElement,
  { plan, stored }: NonNullable<typeof running.value>,
): Promise<void> {
  const started = performance.now();
  const [first = 0] = plan.order;
  Object.assign(canvas, { width: 640, height: Math.round((640 * plan.height) / plan.width) });
  while (canvas.isConnected) {
    let frame = first + (Math.floor(((performance.now() - started) * plan.fps) / 1000) % plan.order.length);
    while (frame > first && !stored.has(frame)) frame--;
    const png = canvas.dataset.frame === String(frame) ? undefined : await finished(stored.get(frame) ?? "");
    if (png) {
      const picture = await createImageBitmap(new Blob([png]), {
        resizeWidth: canvas.width,
        resizeHeight: canvas.height,
        resizeQuality: "medium",
      });
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
      canvas.dataset.frame = String(frame);
    }
    await new Promise(requestAnimationFrame);
  }
}

function Draft() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => void (canvas.current && running.value && playDraft(canvas.current, running.value)), []);
  return <canvas ref={canvas} role="img" aria-label="The film so far" />;
}

function Form() {
  const videos = useSignal<(keyof typeof VIDEOS)[]>();
  const adapter = useSignal<string>();
  const { width, height, playback, frames, error, settings, has_subtitles } = outline;
  useEffect(() => {
    adapterName(true).then(
      (name) => (adapter.value = name),
      () => undefined,
    );
    void import("./video").then(
      async ({ encodings }) => (videos.value = (await encodings(outline.peek())).map((encoding) => encoding.container)),
    );
  }, []);
  if (!videos.value) return null;

  const formats = [...videos.value.map((video) => [video, VIDEOS[video]] as const), ...OTHERS];
  const { size, part, widest, depth, alpha, prefix } = form.value;
  const [format] = formats.find(([own]) => own === form.value.format) ?? formats[0] ?? OTHERS[0];
  const set = (field: keyof typeof form.value) => (value: string) => (form.value = { ...form.value, [field]: value });
  const [subtitles] = SUBTITLINGS.find(([own]) => own === form.value.subtitling) ?? SUBTITLINGS[0];
  const gpu = adapter.value !== undefined && form.value.renderer === "gpu";
  const isPng = format === "frames" || format === "still";
  const { start = 0, frames: length = 1 } = { ...shot.value };
  const ranges: Record<string, [number, number]> = {
    film: [0, frames - 1],
    shot: [start, start + length - 1],
    played: playback,
  };
  const parts = Object.entries({ film: "The film", shot: "This shot", played: "In to out" }).map(
    ([value, called]) => [value, `${called}, ${ranges[value]?.join(" to ")}`] as const,
  );

  const trouble = error ? `The script has a mistake; mend it first: ${error.full.split("\n")[0] ?? ""}` : failure.value;

  function submit(event: Event): void {
    event.preventDefault();
    const range: Request["range"] = format === "still" ? [playhead.value, playhead.value] : ranges[part];
    const png = isPng ? { deep: depth === "16", alpha: alpha ? alpha === "on" : undefined, prefix } : {};
    const isChanged = ([symbol, value]: [string, string]) =>
      settings.some(([own, usual]) => own === symbol && usual !== value);
    const version = { sets: Object.entries(typed.value).filter(isChanged), subtitles };
    void download({
      format,
      size,
      range,
      gpu,
      widest: format === "gif" ? Number(widest) : undefined,
      ...png,
      ...version,
    });
  }

  return (
    <form onSubmit={submit}>
      <Choice label="Format" value={format} choices={formats} onChange={set("format")} />
      <Choice
        label="Size"
        value={size}
        choices={[["", `The film's, ${width} × ${height}`], ...SIZES]}
        onChange={set("size")}
      />
      {format === "gif" && (
        <Choice label="No wider than" value={widest} choices={GIF_WIDTHS} onChange={set("widest")} />
      )}
      {format !== "still" && <Choice label="Frames" value={part} choices={parts} onChange={set("part")} />}
      {isPng && (
        <>
          <Choice label="Depth" value={depth} choices={DEPTHS} onChange={set("depth")} />
          <Choice label="Alpha" value={alpha} choices={ALPHAS} onChange={set("alpha")} />
          <label class="field">
            <span>Prefix</span>
            <input value={prefix} maxLength={100} onInput={(event) => set("prefix")(event.currentTarget.value)} />
          </label>
        </>
      )}
      {adapter.value !== undefined && (
        <Choice
          label="Render on"
          value={gpu ? "gpu" : "cpu"}
          choices={[
            ["cpu", "The processor"],
            ["gpu", `The graphics card: ${adapter.value}`],
          ]}
          onChange={set("renderer")}
        />
      )}
      {has_subtitles && (
        <Choice label="Subtitles" value={subtitles} choices={SUBTITLINGS} onChange={set("subtitling")} />
      )}
      {settings.length > 0 && <Settings />}
      {!isSecureContext && <p>A browser encodes video only on HTTPS or localhost, so there is none to choose here.</p>}
      {trouble && <p role="alert">{trouble}</p>}
      <button class="primary" disabled={!!error}>
        Download
      </button>
    </form>
  );
}

export function Export() {
  useEffect(() => () => (failure.value = undefined), []);
  return (
    <Dialog title="Export">
      <div class="export">
        {running.value && <Draft />}
        {progress.value ? <Downloading {...progress.value} /> : <Form />}
      </div>
    </Dialog>
  );
}
