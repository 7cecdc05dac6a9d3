// Every way into a film and out of it: stored projects, examples, .flyby files and links.
import { batch } from "@preact/signals";
import type { Tried } from "../../pkg/flyby";
import { perform } from "../console/entries";
import { say } from "../console/log";
import { Stopped, describe } from "../engine/helper";
import { ENTRY, type Files, changesBetween, sizeOf } from "../engine/files";
import { EXAMPLES, type Example, FIRST_EXAMPLE } from "../films/examples";
import { save as download } from "../download/spool";
import { recall } from "../parts/remembered";
import { openPath } from "../script/files";
import { dialog, opened, playing, project, ready, seek, tab } from "../state";
import { type Stored, load } from "./database";
import { filmKey, pendingOf } from "./pending";
import { adopt, markLast, openId, saveNow, startVersion, unstored } from "./saving";
import { isUnsaved, name } from "./status";

const LINK = "#film=";
/** Chat and mail programs cut longer addresses short. */
const MOST_LINK_BYTES = 16_000;
const MOST_FILE_BYTES = 1100 << 20;

async function show(stored: Stored, files: Files, keep = false, tried: Tried[] = []): Promise<boolean> {
  await saveNow();
  if (isUnsaved.peek() && !confirm(`"${name.peek()}" could not be saved. Leave it, and lose its last edits?`))
    return false;
  if (ready.peek()) say("note", `Opened ${stored.name}.`);
  await batch(() => {
    seek(0);
    dialog.value = undefined;
    filmKey.value = "";
    opened.value++;
    adopt(stored, files, keep);
    return project.open(files, tried);
  });
  return true;
}

/** Starts a film that has just been opened, unless the user's system asks for less motion. */
export function autoplay(): void {
  playing.value = !matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Runs a way in or out, and tells if it fails. */
async function attempt(what: string, run: () => Promise<unknown>): Promise<boolean> {
  try {
    await run();
    return true;
  } catch (error) {
    if (error instanceof Stopped) return true;
    dialog.value = undefined;
    say("error", `${what}: ${describe(error)}`);
    return false;
  }
}

/** Starts a film from some files, at a frame where all of it shows. */
export const openNew = (files: Files, frame: number, title = "Untitled") =>
  attempt("No film could be started", async () => {
    if (!(await show(unstored(title), files))) return;
    seek(frame);
    // A tab that was chosen while the film opened stays.
    if (tab.peek() === "knobs") tab.value = "shot";
  });

export const openExample = ({ id, name, files }: Example, tried: Tried[] = []) =>
  attempt(`${name} cannot be opened`, async () => {
    if (!(await show(unstored(name), files, false, tried))) return;
    markLast(id);
    autoplay();
  });

export const openStored = (id: string) =>
  attempt("The film cannot be opened", async () => {
    dialog.value = undefined;
    if (id === openId()) return;
    await saveNow();
    const found = await load(id);
    if (!found) throw new Error("it is no longer in this browser");
    if (await show(found.stored, found.files, false, pendingOf(id))) markLast(id);
  });

export const openFile = (file: File) =>
  attempt(`${file.name} cannot be opened`, async () => {
    if (file.size > MOST_FILE_BYTES) throw new Error("it is larger than the limit of 1 GB");
    const bytes = new Uint8Array(await file.arrayBuffer());
    await show(
      unstored(file.name.replace(/\.flyby$/i, "") || "Untitled"),
      new Map(await project.ask("unpack", { bytes })),
      true,
    );
  });

function openLink(): Promise<boolean> {
  const parts = new URLSearchParams(location.hash.slice(1));
  const text = parts.get("film") ?? "";
  const title = parts.get("name")?.slice(0, 100) || "Shared film";
  return attempt("The link cannot be opened", async () => {
    if (text.length > 100 * MOST_LINK_BYTES) throw new Error("it is far too long");
    const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (character) =>
      character.charCodeAt(0),
    );
    await show(unstored(title), new Map(await project.ask("unpack", { bytes })), true);
    autoplay();
  }).finally(() => history.replaceState(null, "", location.pathname + location.search));
}

/** Brings back an earlier version as an edit, which can be undone. */
export const restore = (began: number) =>
  attempt("The version cannot be restored", async () => {
    await saveNow();
    const files = (await load(openId() ?? "", began, project.files.peek()))?.files;
    if (!files) throw new Error("it is no longer in this browser");
    dialog.value = undefined;
    openPath.value = ENTRY;
    startVersion();
    await project.write(changesBetween(project.files.peek(), files));
    say("edit", "Restored an earlier version. Undo takes it back.");
  });

/** Pending values are not in the script, so the user is asked whether they should be. */
async function packed(): Promise<Uint8Array> {
  await project.settled();
  const names = [...new Set(project.outline.peek().tried.map((tried) => tried.name))].slice(0, 8).join(", ");
  if (names && confirm(`Some values are only pending: ${names}. Commit them first? Cancel leaves them out.`)) {
    if (!(await perform("commit"))) throw new Error("what is pending cannot be committed; revert it, or leave it out");
  }
  return project.change("pack", {});
}

export const saveFile = () =>
  attempt("The film cannot be saved", async () => {
    download(
      new Blob([(await packed()) as Uint8Array<ArrayBuffer>]),
      `${name.peek().replace(/[\\/:*?"<>|]/g, "-")}.flyby`,
    );
  });

export const copyLink = () =>
  attempt("No link can be made", async () => {
    const bytes = await packed();
    if (bytes.length > MOST_LINK_BYTES) {
      const [largest] = [...project.files.peek()].sort(([, a], [, b]) => sizeOf(b) - sizeOf(a));
      throw new Error(
        `the film is too large for one, mostly for ${largest?.[0] ?? ""}; save a .flyby file and send that`,
      );
    }
    const text = btoa(String.fromCharCode(...bytes))
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "");
    const address = new URL(`${LINK}${text}&${new URLSearchParams({ name: name.peek() }).toString()}`, location.href)
      .href;
    try {
      await navigator.clipboard.writeText(address);
      say("edit", "Copied a link that holds the whole film. Nothing is uploaded.");
    } catch {
      say("output", address);
    }
  });

/** Opens the film in the address, or else the last one, or else the first example. */
export async function openAtStart(): Promise<void> {
  addEventListener("hashchange", () => location.hash.startsWith(LINK) && void openLink());
  if (location.hash.startsWith(LINK) && (await openLink())) return;
  const last = recall("last", "sessionStorage") ?? recall("last");
  const example = EXAMPLES.find(({ id }) => id === last);
  if (last && !example && (await openStored(last))) return;
  await openExample(example ?? FIRST_EXAMPLE, example && pendingOf(example.id));
}
