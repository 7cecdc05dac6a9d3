// Gathers a download in the browser's storage, so that memory does not grow with the film, and hands it over.
const FOLDER = "downloads";
/** The browser may still be copying an earlier download, of this tab or another, for a while. */
const KEEP_MS = 10 * 60_000;

/** Bytes for the end of the file, or for a position in it. */
export type Piece = Uint8Array | { type: "write"; data: Uint8Array<ArrayBuffer>; position: number };
/** Writes a file, and closes the stream. */
export type Fill = (out: WritableStream<Piece>) => Promise<void>;

async function inMemory(fill: Fill): Promise<Blob> {
  let file = new Blob();
  const write = (piece: Piece) => {
    const { data, position } = "data" in piece ? piece : { data: piece.slice(), position: file.size };
    file = new Blob([file.slice(0, position), data, file.slice(position + data.length)]);
  };
  await fill(new WritableStream({ write }));
  return file;
}

export async function spool(fill: Fill): Promise<Blob> {
  let folder: FileSystemDirectoryHandle;
  try {
    // Safari before 26 has the file system, but no way for a page to write to it.
    if (!("createWritable" in FileSystemFileHandle.prototype)) throw new Error("There is no createWritable.");
    folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
  } catch {
    // Private windows and plain http have no file system to spool to.
    return inMemory(fill);
  }
  for await (const name of folder.keys()) {
    if (parseInt(name) < Date.now() - KEEP_MS) await folder.removeEntry(name).catch(() => undefined);
  }
  const name = String(Date.now());
  const file = await folder.getFileHandle(name, { create: true });
  try {
    await fill(await file.createWritable());
  } catch (error) {
    await folder.removeEntry(name).catch(() => undefined);
    throw error;
  }
  return file.getFile();
}

export function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
