// Who may reach the folder and the listener: this machine's own page and programs, if they know the token.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

export const LOOPBACK = "127.0.0.1";

const digest = (/** @type {string} */ text) => createHash("sha256").update(text).digest();

export class Guard {
  token = randomBytes(16).toString("hex");

  /** @param {number} port */
  constructor(port) {
    this.hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  }

  /** @param {string} text */
  isToken(text) {
    return timingSafeEqual(digest(text), digest(this.token));
  }

  /**
   * The Host keeps out a site whose name has been pointed at this machine, and the Origin any other site.
   * @param {import("node:http").IncomingMessage} request
   */
  admits({ headers: { host = "", origin, upgrade }, url = "" }) {
    // A browser leaves the Origin out of a plain GET to the page's own server.
    const isOwn = origin === `http://${host}` || (origin === undefined && !upgrade);
    return this.hosts.includes(host) && isOwn && this.isToken(queryOf(url).get("token") ?? "");
  }
}

/** @param {string} url */
export const queryOf = (url) => new URLSearchParams(url.replace(/^[^?]*/, ""));
