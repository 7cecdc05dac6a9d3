// A project's folder on disk, for the page to read and write. Nothing outside it can be reached.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, readdir, realpath, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { watch } from "chokidar";
import { queryOf } from "./guard.js";

const MOST_FILE_BYTES = 256 << 20;
const MOST_BYTES = 1 << 30;
const MOST_FILES = 10_000;
const REMOVED = ".removed";
/** Hidden files, editors' leavings, and what is made from a film. */
const FOREIGN = /^[.#]|~$|^node_modules$|^frame\d+\.png$|\.(mp4|webm|mov|gif|flyby|zip|blend\d*|swp|tmp)$/i;

class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const statOf = (/** @type {string} */ file) => lstat(file).catch(() => undefined);
const versionOf = (/** @type {import("node:fs").Stats | undefined} */ it) => (it ? `${it.mtimeMs}-${it.size}` : "");
const holdsFrames = (/** @type {string} */ folder) => existsSync(join(folder, ".flyby"));

export class Folder {
  /** @param {string} root */
  constructor(root) {
    this.root = root;
    this.name = basename(root);
  }

  /** @param {string} path */
  static async open(path) {
    const root = await realpath(path).catch(() => path);
    if (!(await statOf(root))?.isDirectory())
      throw new Error(`${path} is not a folder; make it, or name the one that holds film.fly`);
    const folder = new Folder(root);
    await folder.list();
    return folder;
  }

  /** @param {() => void} changed */
  async watch(changed) {
    const ignored = (/** @type {string} */ file) =>
      file !== this.root &&
      (relative(this.root, file)
        .split(sep)
        .some((it) => FOREIGN.test(it)) ||
        holdsFrames(file));
    // An editor may empty a file before it fills it.
    const awaitWriteFinish = { stabilityThreshold: 60, pollInterval: 20 };
    const watcher = watch(this.root, { ignored, ignoreInitial: true, followSymlinks: false, awaitWriteFinish });
    await once(watcher.on("all", changed).on("error", changed), "ready");
  }

  /** @returns {Promise<import("./messages").Listing>} */
  async list() {
    const [folders, files] = [[""], /** @type {[string, string][]} */ ([])];
    let bytes = 0;
    for (const folder of folders) {
      for (const name of await readdir(join(this.root, folder))) {
        const [path, file] = [folder + name, join(this.root, folder, name)];
        const found = FOREIGN.test(name) ? undefined : await statOf(file);
        if (found?.isDirectory() && !holdsFrames(file)) folders.push(`${path}/`);
        if (!found?.isFile() || found.size > MOST_FILE_BYTES) continue;
        bytes += found.size;
        if (files.push([path, versionOf(found)]) > MOST_FILES || bytes > MOST_BYTES)
          throw new Refusal(
            413,
            `${this.root} holds more than ${MOST_FILES} files or 1 GB; give the film a folder of its own`,
          );
      }
    }
    return files;
  }

  /** @param {string} path */
  async #place(path) {
    let file = this.root;
    for (const part of path.split("/")) {
      file = join(file, part);
      const isOutside =
        part === "" || /[\\:\0]/.test(part) || FOREIGN.test(part) || (await statOf(file))?.isSymbolicLink();
      if (isOutside || holdsFrames(file)) throw new Refusal(403, `${path} is not a file of the project's folder`);
    }
    return file;
  }

  /**
   * Moves a file aside, where it can still be found.
   * @param {string} path
   */
  async #remove(path) {
    if ((await statOf(join(this.root, REMOVED)))?.isSymbolicLink()) throw new Refusal(403, `${REMOVED} is a link`);
    await mkdir(join(this.root, REMOVED), { recursive: true });
    await rename(join(this.root, path), join(this.root, REMOVED, `${Date.now()}-${path.replaceAll("/", "-")}`));
  }

  /**
   * A write names the version that it replaces, so that it never covers an edit made elsewhere.
   * @param {import("node:http").IncomingMessage} request
   * @returns {Promise<[string | Buffer, string]>} The body and the version.
   */
  async #handle(request) {
    const query = queryOf(request.url ?? "");
    const path = query.get("path");
    if (path === null) return [JSON.stringify(await this.list()), ""];
    const file = await this.#place(path);
    if (request.method === "GET") {
      const version = versionOf(await statOf(file));
      return [await readFile(file), version];
    }
    if (!(Number(request.headers["content-length"] ?? (request.method === "PUT" ? NaN : 0)) <= MOST_FILE_BYTES))
      throw new Refusal(413, `${path} is larger than the limit of 256 MB`);
    const [bytes, before] = [request.method === "PUT" ? await buffer(request) : undefined, await statOf(file)];
    if (versionOf(before) !== query.get("version") || before?.isDirectory())
      throw new Refusal(409, `${path} has changed on disk`);
    if (bytes) {
      const draft = join(dirname(file), `.${crypto.randomUUID()}`);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(draft, bytes, { mode: before?.mode });
      await rename(draft, file);
    } else if (request.method === "DELETE") await this.#remove(path);
    return ["", versionOf(await statOf(file))];
  }

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async answer(request, response) {
    const headers = { "content-type": "application/octet-stream", "cache-control": "no-store" };
    try {
      const [body, version] = await this.#handle(request);
      response.writeHead(200, { ...headers, "flyby-version": version }).end(body);
    } catch (error) {
      const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
      response.writeHead(error instanceof Refusal ? error.status : code === "ENOENT" ? 409 : 500, headers).end(message);
    }
  }
}
