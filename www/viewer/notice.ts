// What a gesture has to say, shown over the picture, where the user is looking.
import { signal } from "@preact/signals";
import type { Problem } from "../../pkg/flyby";

const SHOWN_MS = 12_000;

export type Place = NonNullable<Problem["place"]>;

/** A button beside a notice. */
interface Offer {
  label: string;
  choose: () => unknown;
}

export const notice = signal<{ message: string; place?: Place; offer?: Offer }>();
/** The place that the script's editor is asked to show. */
export const wantedPlace = signal<Place>();

let timer: ReturnType<typeof setTimeout> | undefined;

export function tell({ message, place }: Pick<Problem, "message"> & Partial<Problem>): void {
  const sentence = message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.!?]$/, "$&.");
  show({ message: sentence, place: place?.file === "console" ? undefined : place });
}

/** Shows a notice just as it is worded. */
export function show(own: typeof notice.value): void {
  notice.value = own;
  clearTimeout(timer);
  timer = setTimeout(() => (notice.value = undefined), SHOWN_MS);
}
