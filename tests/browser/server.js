// Starts the real server, and talks to its listener as netcat would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect } from "./studio.js";

export class Client {
  constructor(port) {
    this.socket = connect(port, "127.0.0.1").on("error", () => undefined);
    this.lines = createInterface(this.socket)[Symbol.asyncIterator]();
  }

  /** The lines of one answer. */
  async answer() {
    const { value } = await this.lines.next();
    return value?.startsWith("=") ? `${value}\n${await this.answer()}` : value;
  }

  ask(entry) {
    this.socket.write(`${entry}\n`);
    return this.answer();
  }
}

class Server {
  home = mkdtempSync(join(tmpdir(), "flyby-"));
  folder = join(this.home, "my film");
  environment = { ...process.env, FLYBY_LISTENER: join(this.home, "listener.json"), PYTHONPATH: "python" };

  constructor(studio) {
    this.studio = studio;
    mkdirSync(this.folder);
  }

  async start(script) {
    if (script) writeFileSync(join(this.folder, "film.fly"), script);
    this.process = spawn("node", ["server/main.js", "--port", "0", "--listen", this.folder], { env: this.environment });
    for await (const line of createInterface(this.process.stdout)) {
      this.listener ??= /listener is at [\d.]+:(\d+)/.exec(line)?.[1];
      if (!line.startsWith("Flyby is at")) continue;
      this.address = new URL(line.split(" ").at(-1));
      this.token = this.address.hash.replace("#token=", "");
      return;
    }
    throw new Error("The server did not start");
  }

  async open(script) {
    await this.start(script);
    await this.studio.page.goto(this.address.href);
    await expect(this.studio.status).toHaveText("Saved in its folder");
  }

  async client() {
    const client = new Client(this.listener);
    expect(await client.ask(this.token)).toBe("ok");
    return client;
  }

  async stop() {
    if (this.process?.kill()) await once(this.process, "exit");
  }
}

export const test = base.extend({
  server: async ({ studio }, use) => {
    const server = new Server(studio);
    await use(server);
    await server.stop();
    rmSync(server.home, { recursive: true });
  },
});
