// The read-eval-print port. A client's first line is the token, and its other lines go to the page.
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK } from "./guard.js";

const MOST_ENTRY_CHARACTERS = 1 << 16;
const MOST_CLIENTS = 16;
const MOST_AT_ONCE = 2000;
const LINES_A_SECOND = 10_000;
/** Long enough to paste the token by hand. */
const TOKEN_MS = 60_000;
const TOO_LONG = `an entry is at most ${MOST_ENTRY_CHARACTERS} characters; put it in a file and load that`;

class Refusal extends Error {}

/**
 * The whole lines that have come so far. Nothing more is read until they are dealt with.
 * @param {import("node:net").Socket} socket
 * @returns {AsyncGenerator<string[]>}
 */
async function* batches(socket) {
  let start = "";
  for await (const text of socket.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
    const lines = `${start}${text}`.split(/\r?\n/);
    if (lines.some((line) => line.length > MOST_ENTRY_CHARACTERS)) throw new Refusal(TOO_LONG);
    start = lines.pop() ?? "";
    while (lines.length > 0) yield lines.splice(0, MOST_AT_ONCE);
  }
  if (start) yield [start];
}

/**
 * @param {import("node:net").Socket} socket
 * @param {import("./guard.js").Guard} guard
 * @param {import("./relay.js").Relay} relay
 * @param {() => void} admit
 */
async function converse(socket, guard, relay, admit) {
  const send = (/** @type {string} */ text) => new Promise((sent) => socket.write(text, sent));
  let admitted = false;
  let rest = "";
  for await (const lines of batches(socket)) {
    if (!admitted) {
      admitted = guard.isToken(lines.shift()?.trim() ?? "");
      if (!admitted) throw new Refusal("the first line must be the token that the server printed");
      admit();
      await send("ok\n");
    }
    if (lines.length === 0) continue;
    const pause = sleep((1000 * lines.length) / LINES_A_SECOND);
    const answer = await relay.ask(rest ? [rest, ...lines] : lines);
    rest = answer?.rest ?? "";
    await send(
      answer?.text ?? "error: no studio is open; open the address that the server printed\n".repeat(lines.length),
    );
    if (rest.length > MOST_ENTRY_CHARACTERS) throw new Refusal(TOO_LONG);
    await pause;
  }
  if (rest) throw new Refusal("the last entry was not finished; close its parenthesis or its block");
}

/**
 * Leaves the port and the token where the Python client looks, for this user alone.
 * @param {{ port: number, token: string }} details
 */
function announce(details) {
  const path = process.env.FLYBY_LISTENER || join(homedir(), ".flyby", "listener.json");
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  rmSync(path, { force: true });
  writeFileSync(path, JSON.stringify(details), { mode: 0o600, flag: "wx" });
}

/**
 * Returns the port that it got.
 * @param {number} port
 * @param {import("./guard.js").Guard} guard
 * @param {import("./relay.js").Relay} relay
 */
export async function listen(port, guard, relay) {
  const clients = new Set();
  // A client may close its side and still want the answers.
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const timer = setTimeout(() => socket.destroy(), TOKEN_MS);
    const admit = () => {
      clearTimeout(timer);
      relay.count(clients.add(socket).size);
    };
    socket.on("error", () => socket.destroy());
    socket.on("close", () => clients.delete(socket) && relay.count(clients.size));
    converse(socket, guard, relay, admit).then(
      () => socket.end(),
      (error) => {
        // Closing on unread input would reset the connection, and the client would lose the reason.
        socket.resume().end(error instanceof Refusal ? `error: ${error.message}\n` : "");
        setTimeout(() => socket.destroy(), 1000);
      },
    );
  });
  server.maxConnections = MOST_CLIENTS;
  await once(server.listen(port, LOOPBACK), "listening");
  const own = /** @type {import("node:net").AddressInfo} */ (server.address()).port;
  announce({ port: own, token: guard.token });
  return own;
}
