// The WebSocket to the page. The tab that connected last has it.
import { WebSocketServer } from "ws";

/** @import { Answer, State, ToPage } from "./messages" */

const MOST_ANSWER_BYTES = 16 << 20;
const TAKEN_OVER = 4001;

export class Relay {
  /** @type {import("ws").WebSocket | undefined} */
  #page;
  /** @type {Map<number, (answer: Answer | undefined) => void>} */
  #waiting = new Map();
  #count = 0;
  #state;

  /**
   * @param {import("node:http").Server} server
   * @param {import("./guard.js").Guard} guard
   * @param {Omit<State, "kind">} state
   */
  constructor(server, guard, state) {
    this.#state = state;
    const sockets = new WebSocketServer({ noServer: true, maxPayload: MOST_ANSWER_BYTES });
    server.on("upgrade", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      if (guard.admits(request)) sockets.handleUpgrade(request, socket, head, (page) => this.#adopt(page));
      else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    });
  }

  /** @param {import("ws").WebSocket} page */
  #adopt(page) {
    this.#page?.close(TAKEN_OVER);
    this.#forget();
    this.#page = page;
    page.on("error", () => page.terminate());
    page.on("close", () => this.#page === page && this.#forget());
    page.on("message", (data) => {
      try {
        const { id, text, rest } = JSON.parse(String(data));
        this.#waiting.get(id)?.({ id, text: String(text), rest: String(rest) });
      } catch {
        page.terminate();
      }
    });
    this.tell({ kind: "state", ...this.#state });
  }

  #forget() {
    this.#page = undefined;
    for (const settle of this.#waiting.values()) settle(undefined);
  }

  /** @param {ToPage} message */
  tell(message) {
    this.#page?.send(JSON.stringify(message));
  }

  /** @param {number} clients */
  count(clients) {
    this.#state.clients = clients;
    this.tell({ kind: "state", ...this.#state });
  }

  /**
   * Has the page run some lines. There is no answer without a page.
   * @param {string[]} lines
   * @returns {Promise<Answer | undefined>}
   */
  async ask(lines) {
    if (!this.#page) return undefined;
    const id = this.#count++;
    this.tell({ kind: "lines", id, lines });
    return new Promise((settle) => this.#waiting.set(id, settle)).finally(() => this.#waiting.delete(id));
  }
}
