// A project's files, as the page holds them.

/** A larger file than this is read only when the film uses it. */
const MOST_HELD_BYTES = 4 << 20;

export const ENTRY = "film.fly";

/** A version of a file that stays where it is, in the browser's store or at an address of the local server. */
export interface Shelved {
  id: string;
  size: number;
  source: Blob | string;
}

export type Contents = Uint8Array | Shelved;
/** Neither the map nor its contents are ever changed, so a file that is the same object is the same file. */
export type Files = ReadonlyMap<string, Contents>;
/** `undefined` removes the file. */
export type Change = [path: string, contents: Contents | undefined];

export const newId = (): string => crypto.getRandomValues(new Uint32Array(3)).join("-");
export const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
export const isScript = (path: string): boolean => /\.(fly|scm)$/i.test(path);
export const sizeOf = (contents: Contents): number => ("size" in contents ? contents.size : contents.length);

/** Nothing, unless it is UTF-8 that the page holds. */
export function textOf(contents: Contents | undefined): string | undefined {
  try {
    return contents instanceof Uint8Array ? new TextDecoder("utf-8", { fatal: true }).decode(contents) : undefined;
  } catch {
    return undefined;
  }
}

export function isEqual(a: Contents | undefined, b: Contents | undefined): boolean {
  if (a === b || !(a instanceof Uint8Array && b instanceof Uint8Array)) return a === b;
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

export const isSame = (a: Files, b: Files): boolean =>
  a.size === b.size && [...a].every(([path, contents]) => b.get(path) === contents);

/** What turns one set of files into another. */
export function changesBetween(before: Files, after: Files): Change[] {
  const paths = [...new Set([...before.keys(), ...after.keys()])];
  return paths.filter((path) => before.get(path) !== after.get(path)).map((path) => [path, after.get(path)]);
}

export function changed(files: Files, changes: Iterable<Change>): Files {
  const result = new Map(files);
  for (const [path, contents] of changes) {
    if (contents) result.set(path, contents);
    else result.delete(path);
  }
  return result;
}

/** The bytes from one offset up to another. */
export async function slice(contents: Contents, from = 0, to = sizeOf(contents)): Promise<Blob> {
  if (contents instanceof Uint8Array) return new Blob([contents.subarray(from, to) as Uint8Array<ArrayBuffer>]);
  if (typeof contents.source !== "string") return contents.source.slice(from, to);
  const response = await fetch(`${contents.source}&from=${from}&to=${to}`);
  if (!response.ok) throw new Error(await response.text());
  return response.blob();
}

/** A copy of a file from the user's disk, which may change or go. */
export async function copyOf(file: File): Promise<Contents> {
  if (file.size <= MOST_HELD_BYTES || isScript(file.name)) return new Uint8Array(await file.arrayBuffer());
  return { id: newId(), size: file.size, source: await new Response(file.stream()).blob() };
}
