// What a gesture has to say, shown over the picture, where the user is looking.
import { signal } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";

const SHOWN_MS = 12_000;

export type Place = NonNullable<Problem["place"]>;

export const notice = signal<{ message: string; place?: Place }>();
/** The place that the script's editor is asked to show. */
export const wantedPlace = signal<Place>();

let timer: ReturnType<typeof setTimeout> | undefined;

export function tell({ message, place }: Pick<Problem, "message"> & Partial<Problem>): void {
  const sentence = message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.!?]$/, "$&.");
  notice.value = { message: sentence, place: place?.file === "console" ? undefined : place };
  clearTimeout(timer);
  timer = setTimeout(() => (notice.value = undefined), SHOWN_MS);
}
