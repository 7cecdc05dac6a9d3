// Finishes the bundled site: credits, the player's types, the service worker, and compressed twins of its files.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import { root, target } from "./shell.js";

const dist = join(root, "dist");
const hash = (/** @type {Buffer} */ bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);

const PACKERS = {
  br: (/** @type {Buffer} */ bytes) =>
    promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } }),
  gz: (/** @type {Buffer} */ bytes) => promisify(gzip)(bytes, { level: 9 }),
};

/**
 * The core is slow to compress, so results are kept by content.
 * @param {string} file
 */
async function compress(file) {
  const bytes = readFileSync(file);
  const kept = join(target, "compressed");
  mkdirSync(kept, { recursive: true });
  for (const [ending, pack] of Object.entries(PACKERS)) {
    const twin = join(kept, `${hash(bytes)}.${ending}`);
    if (!existsSync(twin)) writeFileSync(twin, await pack(bytes));
    cpSync(twin, `${file}.${ending}`);
  }
}

/** The paths of the site's files. */
function siteFiles() {
  const paths = readdirSync(dist, { recursive: true, encoding: "utf8" }).map((path) => path.replaceAll(sep, "/"));
  return paths.filter((path) => statSync(join(dist, path)).isFile()).sort();
}

/**
 * Whether a file of the site is the graphics card's module, or one of the fonts that few films use. The page's own fonts
 * have names in lower case.
 */
const isOnDemand = (/** @type {string} */ path) => /^assets\/([A-Z].*\.woff2|flyby_gpu.*\.wasm)$/.test(path);

export function finishSite() {
  for (const credits of ["CREDITS.md", "licences"]) {
    cpSync(join(root, "assets", credits), join(dist, credits), { recursive: true });
  }
  cpSync(join(root, "www/player/api.d.ts"), join(dist, "player.d.ts"));

  const files = siteFiles();
  const version = hash(Buffer.concat(files.map((path) => readFileSync(join(dist, path)))));
  const facts = { VERSION: version, FILES: files, ON_DEMAND: files.filter(isOnDemand) };
  const head = Object.entries(facts)
    .map(([name, value]) => `const ${name} = ${JSON.stringify(value)};\n`)
    .join("");
  writeFileSync(join(dist, "offline.js"), head + readFileSync(join(root, "www/service/worker.js"), "utf8"));
}

export async function compressSite() {
  const files = siteFiles().filter(
    (path) => /\.(wasm|js|css|otf|txt|csv)$/.test(path) && path !== "offline.js" && !path.startsWith("licences/"),
  );
  await Promise.all(files.map((path) => compress(join(dist, path))));
}
