import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { WebSocket } from "ws";
import { Client, test } from "./server.js";
import { expect } from "./studio.js";

const LIT = "size 320 180\nshot one 2000\n  camera 0 0 4\n  light sun 0 0 1 as key\n  finish shine 0\n  sphere\n";
const hue = async (studio) => (await studio.color(0.5, 0.5)).map((level) => Number(level > 100)).join("");

test("a TCP client changes a light while the film plays on", async ({ server, studio, page }) => {
  await server.open(LIT);
  const status = page.getByRole("status", { name: "Listener" });
  await expect(status).toHaveText("Listening");
  const client = await server.client();
  await expect(status).toHaveText("Connected to 1 program");
  await expect.poll(() => hue(studio)).toBe("111");

  expect(await client.ask("(define (paint it)\n  (adjust 'key.color it))")).toBe("ok");
  expect(await client.ask('(paint "red")')).toBe("ok");
  await expect.poll(() => hue(studio)).toBe("100");
  const frame = Number(await studio.canvas.getAttribute("data-frame"));
  await expect.poll(async () => Number(await studio.canvas.getAttribute("data-frame"))).toBeGreaterThan(frame + 5);

  expect(await client.ask("(+ 1 2)")).toBe("= 3\nok");
  expect(await client.ask("adjust kye.x 1")).toMatch(/^error: .*did you mean "key.x"/);
  expect(await client.ask("commit")).toBe("ok");
  await expect.poll(() => readFileSync(join(server.folder, "film.fly"), "utf8")).toMatch(/red|#ff0000/);

  client.socket.write("(define (unfinished\n");
  client.socket.resetAndDestroy();
  await expect(status).toHaveText("Listening");
  expect(await (await server.client()).ask("(* 6 7)")).toBe("= 42\nok");
});

test("a thousand writes to one slot reach the film as one", async ({ server, page }) => {
  await page.addInitScript(() => {
    window.entries = [];
    const send = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
      const request = message.argumentList?.[0]?.value?.toolCommand;
      if (request) window.entries.push(request.entry);
      send.call(this, message, ...rest);
    };
  });
  await server.open(LIT);
  const client = await server.client();
  client.socket.write(Array.from({ length: 1000 }, (_, count) => `adjust key.x ${count}\n`).join(""));
  for (let count = 0; count < 1000; count++) expect(await client.answer()).toBe("ok");

  const program = `import flyby
with flyby.Studio() as studio:
    key = studio.proxy("key")
    with studio.together():
        for count in range(1000): key.y = count
    print(key.x, studio.evaluate("(value 'key.y)"))`;
  const { stdout } = await promisify(execFile)("python3", ["-c", program], { env: server.environment });
  expect(stdout).toBe("999.0 999\n");
  const entries = await page.evaluate(() => window.entries);
  expect(entries.filter((entry) => entry.includes("adjust"))).toEqual(["adjust key.x 999", "(adjust 'key.y 999)"]);
});

test("strangers and oversized messages are refused, and the server goes on", async ({ server }) => {
  await server.start(LIT);
  for (const first of ["(+ 1 2)", "0".repeat(32), "POST / HTTP/1.1"]) {
    const stranger = new Client(server.listener);
    expect(await stranger.ask(first)).toMatch(/^error: the first line must be the token/);
    expect(await stranger.answer()).toBeUndefined();
  }
  expect(await (await server.client()).ask("x".repeat(300_000))).toMatch(/^error: an entry is at most 65536/);

  const { host, origin } = server.address;
  const outcome = (token, headers) =>
    new Promise((settle) => {
      const socket = new WebSocket(`ws://${host}/live/?token=${token}`, { headers });
      socket.on("open", () => settle(socket)).on("error", ({ message }) => settle(message));
    });
  for (const [token, headers] of [
    ["", { origin }],
    ["wrong", { origin }],
    [server.token, {}],
    [server.token, { origin: "http://other.test" }],
    [server.token, { host: "other.test", origin: "http://other.test" }],
  ]) {
    expect(await outcome(token, headers)).toContain("403");
  }
  const page = await outcome(server.token, { origin });
  page.send(Buffer.alloc(17 << 20));
  await once(page, "close");
  expect(await (await server.client()).ask("1")).toMatch(/^error: no studio is open/);
});

test("no path leads out of the folder", async ({ server }) => {
  writeFileSync(join(server.home, "secret.txt"), "secret");
  symlinkSync(server.home, join(server.folder, "link"));
  await server.start(LIT);
  const status = (method, path, headers = {}, token = server.token) =>
    new Promise((settle) => {
      const address = `${server.address.origin}/live/?${new URLSearchParams({ path, token, version: "" })}`;
      request(address, { method, headers }, (response) => settle(response.resume().statusCode)).end();
    });
  for (const path of [
    "../secret.txt",
    join(server.home, "secret.txt"),
    "a/../../x",
    "..\\x",
    "link/secret.txt",
    "link/new",
    ".git/config",
  ]) {
    for (const method of ["GET", "PUT", "DELETE"]) expect(await status(method, path), `${method} ${path}`).toBe(403);
  }
  expect(await status("GET", "film.fly")).toBe(200);
  expect(await status("PUT", "film.fly")).toBe(409);
  expect(await status("GET", "film.fly", {}, "")).toBe(403);
  expect(await status("GET", "film.fly", { host: "other.test" })).toBe(403);
  expect(await status("GET", "film.fly", { origin: "http://other.test" })).toBe(403);
  expect(readdirSync(server.home).sort()).toEqual(["listener.json", "my film", "secret.txt"]);
});

test("the studio and another editor share a folder, and nothing is lost with the server", async ({
  server,
  studio,
}) => {
  const film = join(server.folder, "film.fly");
  const script = "size 320 180\r\nshot one 10\r\n";
  writeFileSync(join(server.folder, "notes.txt"), "notes");
  await server.open(script);
  await studio.enter("disc 100");
  await expect.poll(() => readFileSync(film, "utf8")).toMatch(/^size 320 180\r\nshot one 10\r\n\s*disc 100\r\n$/);

  // Many editors save by replacing the file.
  writeFileSync(`${film}~`, script.replace("10", "20"));
  renameSync(`${film}~`, film);
  await expect(studio.slider).toHaveAttribute("max", "19");
  await studio.button("Undo").click();
  await expect.poll(() => readFileSync(film, "utf8")).toContain("disc 100");

  await studio.enter('write-file "more/a.txt" "one"');
  await expect.poll(() => existsSync(join(server.folder, "more/a.txt"))).toBe(true);
  await studio.button("Undo").click();
  await expect.poll(() => existsSync(join(server.folder, "more/a.txt"))).toBe(false);
  expect(readdirSync(join(server.folder, ".removed")).filter((name) => name.endsWith("a.txt"))).toHaveLength(1);

  await server.stop();
  await studio.enter("disc 7");
  await studio.saved();
  expect(await studio.script()).toContain("disc 7");
});

test("opening another film leaves the folder alone", async ({ server, studio, page }) => {
  await server.open(LIT);
  await studio.button("Films").click();
  await page.getByRole("button", { name: /^Bounce Keys/ }).click();
  await studio.enter("disc 7");
  await studio.saved();
  expect(readFileSync(join(server.folder, "film.fly"), "utf8")).toBe(LIT);
});
