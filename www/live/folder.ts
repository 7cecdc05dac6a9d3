// Keeps the open project and the server's folder the same. Where both have changed a file, the disk's comes in as an
// edit, so that Undo brings back the other.
import { effect } from "@preact/signals";
import type { Listing } from "../../server/messages";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { ENTRY } from "../engine/project";
import { EMPTY } from "../films/examples";
import { playing, project } from "../state";
import { adopt, disown, name, openId, status, unstored } from "../storage/saving";

const [FORBIDDEN, CONFLICT] = [403, 409];

/** A file as it was when both sides last agreed. A version of "" means that the disk has none. */
interface Agreed {
  version: string;
  bytes: Uint8Array | undefined;
}

let token = "";
/** There is none unless a folder is open. */
let common: Map<string, Agreed> | undefined;

/** Opening another film gives the browser's store a project again. */
const isFollowed = () => common !== undefined && openId() === undefined;

async function request(method: string, query: Record<string, string>, body?: Uint8Array) {
  const address = `/live/?${new URLSearchParams({ ...query, token }).toString()}`;
  const response = await fetch(address, { method, body: body as Uint8Array<ArrayBuffer> | undefined });
  if (!response.ok && ![FORBIDDEN, CONFLICT].includes(response.status)) throw new Error(await response.text());
  return Object.assign(response, { version: response.headers.get("flyby-version") ?? "" });
}

/** The files that have changed on disk. One that goes while it is read is left for the next round. */
async function news(agreed: Map<string, Agreed>): Promise<Map<string, Agreed>> {
  const listing = new Map((await (await request("GET", {})).json()) as Listing);
  const found = new Map<string, Agreed>();
  for (const path of new Set([...listing.keys(), ...agreed.keys()])) {
    if ((listing.get(path) ?? "") === (agreed.get(path)?.version ?? "")) continue;
    const file = listing.has(path) ? await request("GET", { path }) : undefined;
    if (!file) found.set(path, { version: "", bytes: undefined });
    else if (file.ok) found.set(path, { version: file.version, bytes: new Uint8Array(await file.arrayBuffer()) });
  }
  return found;
}

async function pull(agreed: Map<string, Agreed>): Promise<void> {
  const found = await news(agreed);
  if (!isFollowed() || found.size === 0) return;
  for (const [path, file] of found) {
    if (project.files.peek().get(path) !== agreed.get(path)?.bytes)
      say("note", `${path} changed on disk and here at once. This is the disk's; Undo brings back yours.`);
    agreed.set(path, file);
  }
  await project.write([...found].map(([path, { bytes }]) => [path, bytes]));
}

async function push(agreed: Map<string, Agreed>): Promise<void> {
  for (const path of new Set([...project.files.peek().keys(), ...agreed.keys()])) {
    const [bytes, { version, bytes: before }] = [project.files.peek().get(path), agreed.get(path) ?? { version: "" }];
    if (bytes === before || !isFollowed()) continue;
    status.value = { kind: "saving" };
    const response = await request(bytes ? "PUT" : "DELETE", { path, version }, bytes);
    if (response.status === FORBIDDEN && bytes)
      say("error", `${path} cannot be kept in the folder; give it another name.`);
    if (response.status !== CONFLICT) agreed.set(path, { version: response.version, bytes });
  }
}

export async function synchronise(): Promise<void> {
  const agreed = common;
  if (!agreed || !isFollowed()) return;
  try {
    await pull(agreed);
    await push(agreed);
    if (isFollowed()) status.value = { kind: "folder" };
  } catch (error) {
    say("error", `The folder cannot be kept up: ${describe(error)}`);
    leave();
  }
}

/** Hands the film to the browser's store, so that no edit is lost with the server. */
export function leave(): void {
  if (isFollowed() && project.files.peek().size > 0) {
    adopt(unstored(name.peek()), project.files.peek(), true);
    say("note", "Edits are now saved in this browser, under Films, and no longer in the folder.");
  }
  common = undefined;
}

/** Opens the folder. `changed` is called after each edit. Returns whether it worked. */
export async function follow(folder: string, key: string, changed: () => void): Promise<boolean> {
  token = key;
  try {
    const agreed = await news(new Map());
    const files = new Map([...agreed].flatMap(([path, { bytes }]) => (bytes ? [[path, bytes] as const] : [])));
    disown(folder);
    await project.open(files.has(ENTRY) ? files : new Map([...files, ...EMPTY]));
    common = agreed;
  } catch (error) {
    say("error", `The folder cannot be opened: ${describe(error)}`);
    return false;
  }
  playing.value = true;
  effect(() => {
    if (project.files.value.size > 0) changed();
  });
  return true;
}
