#!/usr/bin/env node
// Serves the built studio on this machine only, and on request a folder and the listener.
import { once } from "node:events";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import sirv from "sirv";
import { Folder } from "./folder.js";
import { Guard, LOOPBACK } from "./guard.js";
import { listen } from "./listener.js";
import { Relay } from "./relay.js";

const USAGE = `Usage: flyby-studio [DIR] [--listen] [--port N] [--listen-port N]

  DIR              Work on the project in this folder, and follow edits made to it elsewhere
  --listen         Open a read-eval-print port, relayed to the page
  --port N         The studio's port; the default is $PORT, or 5173
  --listen-port N  The listener's port; the default is the one after the studio's`;

/**
 * @param {string} text
 * @returns {number}
 */
function portNumber(text) {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new Error(`"${text}" is not a port; give a number up to 65535`);
  return Number(text);
}

async function serve() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      listen: { type: "boolean" },
      port: { type: "string", default: process.env.PORT || "5173" },
      "listen-port": { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error("Give one folder; put quotes round a name that has spaces");

  // npm runs a script in the package's folder, and says where it was called from.
  const from = (process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) || ".";
  const folder = positionals[0] === undefined ? undefined : await Folder.open(resolve(from, positionals[0]));
  const listens = values.listen || values["listen-port"] !== undefined;

  const server = createServer().listen(portNumber(values.port), LOOPBACK);
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const guard = new Guard(port);
  const site = sirv(join(import.meta.dirname, "../dist"), { brotli: true, gzip: true, etag: true, maxAge: 0 });
  server.on("request", (request, response) => {
    if (!folder || !request.url?.startsWith("/live/")) site(request, response);
    else if (guard.admits(request)) void folder.answer(request, response);
    else response.writeHead(403).end();
  });
  if (!folder && !listens) return console.log(`\nFlyby is at http://${LOOPBACK}:${port}/`);

  const relay = new Relay(server, guard, { folder: folder?.name, clients: listens ? 0 : undefined });
  await folder?.watch(() => relay.tell({ kind: "changed" }));
  if (listens) {
    const asked = values["listen-port"] ?? (values.port === "0" ? "0" : String(port + 1));
    const own = await listen(portNumber(asked), guard, relay);
    console.log(`\nThe listener is at ${LOOPBACK}:${own}. Send this token as the first line: ${guard.token}`);
  }
  console.log(`\nFlyby is at http://${LOOPBACK}:${port}/#token=${guard.token}`);
}

try {
  await serve();
} catch (error) {
  const { code, port, message } = /** @type {Error & { code?: string, port?: number }} */ (error);
  if (code === "EADDRINUSE") console.error(`Port ${port} is in use; choose another with --port or --listen-port`);
  else console.error(code?.startsWith("ERR_PARSE_ARGS") ? `${message.split(". ")[0]}\n\n${USAGE}` : message);
  process.exit(1);
}
