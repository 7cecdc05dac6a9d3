// What the registry and Scheme say of each name. It is fetched when first wanted after an edit.
import { computed } from "@preact/signals";
import type { Topic } from "../../pkg/flyby";
import { outline, project } from "../state";

export type { Topic };

export const topics = computed(async (): Promise<Topic[]> => {
  if (outline.revision === 0) return [];
  return project.ask("help", {}).catch(() => []);
});
