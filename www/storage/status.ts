// Whether the film on the screen is the film that is stored. Keepers say what they hold, and the status follows from that.
import { computed, signal } from "@preact/signals";
import { type Files, isSame } from "../engine/files";
import { project } from "../state";

export interface Kept {
  /** An example is kept nowhere until it is edited, and a film that another tab has is that tab's to save. */
  place: "nowhere" | "browser" | "folder" | "elsewhere";
  /** What is there, if anything is. */
  files: Files | undefined;
  name: string;
  /** Why what is on the screen cannot be kept. */
  trouble?: string;
}

export type Status = { kind: Kept["place"] | "saving" } | { kind: "failed"; cause: string };

export const name = signal("");
export const kept = signal<Kept>({ place: "nowhere", files: new Map(), name: "" });

export const isUnsaved = computed(() => {
  const { files, name: keptName } = kept.value;
  return !files || !isSame(files, project.files.value) || keptName !== name.value;
});

export const status = computed((): Status => {
  const { place, trouble } = kept.value;
  if (trouble) return { kind: "failed", cause: trouble };
  return { kind: isUnsaved.value ? "saving" : place };
});

addEventListener("beforeunload", (event) => isUnsaved.peek() && event.preventDefault());
