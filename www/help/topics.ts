// What the registry and Scheme say of each name. It is fetched when first wanted after an edit.
import { computed } from "@preact/signals";
import type { Help } from "../../pkg/flyby";
import { outline, project } from "../state";

export type Topic = Help["topics"][number];

export const topics = computed(async (): Promise<Topic[]> => {
  if (outline.value.shots.length === 0) return [];
  return (await project.ask((studio) => studio.help()).catch(() => undefined))?.topics ?? [];
});
