// Asks for the forms of what is inspected, and asks again whenever they may have changed.
import { type Signal, effect, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Form, Inspected } from "../../pkg/flyby";
import { latestOnly } from "../engine/latest";
import { outline, playhead, playing, project } from "../state";
import { afterPicture } from "../things/selection";

/** In playback, numbers that change faster than this cannot be read. */
const PLAYING_MS = 200;

export function useForms(inspected: Inspected): Signal<Form[]> {
  const forms = useSignal<Form[]>([]);
  const key = JSON.stringify(inspected);
  useEffect(() => {
    const look = latestOnly(async () => {
      await afterPicture();
      const found = await project.ask("forms", { inspected, playhead: playhead.peek() }).catch(() => undefined);
      if (found && JSON.stringify(found) !== JSON.stringify(forms.peek())) forms.value = found;
      if (playing.peek()) await new Promise((wake) => setTimeout(wake, PLAYING_MS));
    });
    return effect(() => {
      if (outline.revision > 0 && playhead.value >= 0) void look();
    });
  }, [key]);
  return forms;
}
