// Files that the user adds to the project.
import { signal } from "@preact/signals";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { ENTRY } from "../engine/project";
import { outline, project, refresh } from "../state";

/** The core's limit, checked here too so that a larger file is never read. */
const MOST_BYTES = 256 << 20;

/** The script in the editor. */
export const openPath = signal(ENTRY);

function advice(path: string): string {
  if (path === ENTRY || outline.value.scripts.some(({ text }) => text.includes(path))) return "";
  if (!/\.(fly|scm|png|jpe?g)$/i.test(path)) return " Flyby reads .fly and .scm scripts, and PNG and JPEG images.";
  const name = path.replace(/\.[^.]*$/, "").replace(/[^\p{L}\p{N}]+/gu, "-") || "picture";
  const quoted = `"${path.replaceAll('"', '\\"')}"`;
  return /\.(fly|scm)$/i.test(path) ? ` Run it with: load ${quoted}` : ` Bring it in with: use ${quoted} as ${name}`;
}

export async function addFiles(files: Iterable<File>): Promise<void> {
  for (const file of [...files]) {
    try {
      if (file.size > MOST_BYTES) throw new Error("it is larger than the limit of 256 MB");
      if (project.files.has(file.name) && !confirm(`Replace ${file.name} in this project?`)) continue;
      await project.write(file.name, new Uint8Array(await file.arrayBuffer()));
      await refresh();
      say("edit", `Added ${file.name}.${advice(file.name)}`);
    } catch (error) {
      say("error", `${file.name} was not added: ${describe(error)}`);
    }
  }
}
