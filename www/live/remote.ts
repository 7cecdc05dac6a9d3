// The server's folder, as the page reaches it.
import type { Listing } from "../../server/messages";
import { type Contents, isScript, slice } from "../engine/files";

/** A larger file than this stays on disk until the film uses it. */
const MOST_FETCHED_BYTES = 256 << 10;
const FORBIDDEN = 403;
const CONFLICT = 409;

/** A version of "" means that the disk has no such file. */
export interface OnDisk {
  version: string;
  contents: Contents | undefined;
}

export class RemoteFolder {
  constructor(private readonly token: string) {}

  #address(query: Record<string, string>): string {
    return new URL(`/live/?${new URLSearchParams({ ...query, token: this.token }).toString()}`, location.href).href;
  }

  async #request(method: string, query: Record<string, string>, body?: BodyInit): Promise<Response> {
    const response = await fetch(this.#address(query), { method, body });
    if (!response.ok && ![FORBIDDEN, CONFLICT].includes(response.status)) throw new Error(await response.text());
    return response;
  }

  async list(): Promise<Listing> {
    return (await (await this.#request("GET", {})).json()) as Listing;
  }

  /** One that goes while it is read is left out. */
  async read(files: Listing["files"]): Promise<Map<string, OnDisk>> {
    const found = new Map<string, OnDisk>();
    const fetched: string[] = [];
    for (const [path, version, size] of files) {
      const source = this.#address({ path, version });
      if (size <= MOST_FETCHED_BYTES || isScript(path)) fetched.push(path);
      else found.set(path, { version, contents: { id: `${version} ${path}`, size, source } });
    }
    if (fetched.length === 0) return found;
    // Each part is named by its place in the list, and its file name is its version.
    const parts = await (await this.#request("POST", {}, JSON.stringify(fetched))).formData();
    const take = async ([index, file]: [string, FormDataEntryValue]) => {
      if (typeof file === "string") return;
      found.set(fetched[Number(index)] ?? "", {
        version: file.name,
        contents: new Uint8Array(await file.arrayBuffer()),
      });
    };
    await Promise.all([...parts].map(take));
    return found;
  }

  /** Replaces or removes a version of a file. Gives the new version. */
  async write(
    path: string,
    version: string,
    contents: Contents | undefined,
  ): Promise<{ version: string } | "changed" | "refused"> {
    const response = await this.#request(
      contents ? "PUT" : "DELETE",
      { path, version },
      contents && (await slice(contents)),
    );
    if (response.ok) return { version: response.headers.get("flyby-version") ?? "" };
    return response.status === CONFLICT ? "changed" : "refused";
  }

  /** Keeps a version of a file beside the project. Gives where. */
  async keep(path: string, contents: Contents): Promise<string> {
    return (await this.#request("POST", { path }, await slice(contents))).text();
  }
}
