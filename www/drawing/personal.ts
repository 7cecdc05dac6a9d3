// The user's own pictures, which outlive any film.
import { type DBSchema, openDB } from "idb";
import type { CelPreview } from "../../pkg/flyby";

interface Schema extends DBSchema {
  pictures: { key: string; value: CelPreview };
}

const database = () =>
  openDB<Schema>("flyby-library", 1, {
    upgrade: (database) => void database.createObjectStore("pictures", { keyPath: "name" }),
  });

export const listPersonal = async (): Promise<CelPreview[]> => (await database()).getAll("pictures");
export const keepPersonal = async (picture: CelPreview): Promise<unknown> =>
  (await database()).put("pictures", picture);
export const removePersonal = async (name: string): Promise<void> => (await database()).delete("pictures", name);
