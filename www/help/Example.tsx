// A script of the manual, with its picture. A click plays it there, and leaves the open film as it is.
import { signal, useSignal } from "@preact/signals";
import { Play } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { describe } from "../engine/helper";
import { createPlayer } from "../player/player";
import { autoplay, openNew } from "../storage/opening";
import { filesOf } from "./manual";

/** Only one example runs at a time, since each has its own workers. */
const running = signal<string>();

/** A still one shows its middle frame, by which most things have come in. */
function Screen({ script, isStill }: { script: string; isStill: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const trouble = useSignal<string>();
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const onError = (error: unknown) => void (trouble.value = describe(error));
    const made = filesOf(script).then((files) =>
      createPlayer(element, files, { autoplay: !isStill, controls: true, onError }),
    );
    made
      .then((player) => (isStill ? player.seek(player.frames / 2) : undefined))
      .catch(onError)
      .finally(() => (element.ariaBusy = "false"));
    return () =>
      void made.then(
        (player) => player.close(),
        () => undefined,
      );
  }, [script, isStill, trouble]);
  return (
    <div class="screen">
      <canvas ref={canvas} role="img" aria-label="The example's picture" aria-busy="true" />
      {trouble.value && <p role="alert">{trouble.value}</p>}
    </div>
  );
}

interface Props {
  script: string;
  /** What it is called as a film. */
  title: string;
  /** Its picture as the manual has it, or "live" to render one now. */
  picture?: { address: string; description: string } | "live";
  /** More buttons. */
  children?: ComponentChildren;
}

export function Example({ script, title, picture, children }: Props) {
  const id = useId();
  useEffect(
    () => () => {
      if (running.peek() === id) running.value = undefined;
    },
    [id],
  );
  const run = () => (running.value = id);
  const isRunning = running.value === id;
  async function open() {
    if (await openNew(new Map(Object.entries(await filesOf(script))), 0, title)) autoplay();
  }
  return (
    <figure class="example">
      <pre>{script}</pre>
      {(isRunning || picture === "live") && <Screen script={script} isStill={!isRunning} />}
      {!isRunning && typeof picture === "object" && (
        <img src={picture.address} alt={picture.description} loading="lazy" onClick={run} />
      )}
      <div class="actions">
        {picture !== "live" && (
          <button onClick={() => (running.value = isRunning ? undefined : id)}>
            {isRunning ? (
              "Stop"
            ) : (
              <>
                <Play size={14} /> Run
              </>
            )}
          </button>
        )}
        <button onClick={() => void open()}>Open as a new film</button>
        {children}
      </div>
    </figure>
  );
}
