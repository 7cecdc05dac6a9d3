// The films that a benchmark sends to its page.
import { Project } from "../../www/engine/project";

/** Paths and their bytes in base 64. */
export type Sent = [string, string][];

export const decode = (text: string) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export async function open(files: Sent): Promise<Project> {
  const project = new Project();
  await project.open(new Map(files.map(([path, text]) => [path, decode(text)])));
  return project;
}
