// The built site, on a server that knows nothing of Flyby.
import { statSync } from "node:fs";
import { zipSync } from "fflate";
import { plainServer } from "./plain-server.js";
import { FIRST_FILM, decode, difference, expect, litPixels, renderNatively, test } from "./studio.js";

test("the first picture needs at most 2 MB over the wire, and a core of at most 5 MB", async ({ studio, context }) => {
  expect(statSync("pkg/flyby_bg.wasm").size).toBeLessThanOrEqual(5e6);
  const sizes = [];
  const modules = [];
  context.on("requestfinished", (request) => sizes.push(request.sizes()));
  context.on("request", (request) => request.url().endsWith(".wasm") && modules.push(request.url()));
  await studio.open();
  expect(modules).toEqual([expect.stringContaining("flyby_bg")]);
  const bytes = (await Promise.all(sizes)).reduce(
    (sum, size) => sum + size.responseBodySize + size.responseHeadersSize,
    0,
  );
  console.log(`    ${(bytes / 1e6).toFixed(2)} MB in ${sizes.length} requests`);
  expect(bytes).toBeGreaterThan(1e6);
  expect(bytes).toBeLessThanOrEqual(2e6);
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("under a sub-path it plays the Saturn film, and again with the server gone", async ({ studio, page }) => {
    const { origin, stop } = await plainServer();
    await page.goto(`${origin}/class/flyby/`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    stop();
    await page.reload();
    await studio.enter("frame 100");
    expect(litPixels(await studio.picture(100))).toBeGreaterThan(5000);
    // Neither this map nor the reader of formulas was used while the server was there.
    await studio.write('size 320 180\nshot one 2\nlay mars\nmath "x^2"', 2);
    await expect.poll(async () => litPixels(await studio.picture(1))).toBeGreaterThan(50_000);
  });
});

test("the player plays a film in another page", async ({ page }) => {
  const { origin, stop } = await plainServer();
  await page.goto(`${origin}/lesson.html`);
  const packed = [...zipSync({ "film.fly": Buffer.from(FIRST_FILM) })];
  const found = await page.evaluate(async (bytes) => {
    const { createPlayer } = await import("/class/flyby/player.js");
    const canvas = document.querySelector("canvas");
    const mistake = await createPlayer(canvas, "dsic 3").catch(({ message }) => message);
    let reached;
    const player = await createPlayer(canvas, new Uint8Array(bytes), { onFrame: (frame) => frame > 3 && reached() });
    await new Promise((done) => (reached = done));
    player.pause();
    await player.seek(100);
    const picture = canvas.toDataURL();
    const sum = await player.command("(+ 1 2)");
    player.close();
    return { mistake, picture, sum, state: [player.frames, player.fps, player.frame, player.playing] };
  }, packed);
  stop();
  expect(found).toMatchObject({
    mistake: expect.stringContaining("film.fly:1:1"),
    sum: "3\n",
    state: [240, 24, 100, false],
  });
  const [native] = Object.values(renderNatively(FIRST_FILM, "film.fly", "--frames", "100", "--size", "320x180"));
  expect(difference(decode(Buffer.from(found.picture.split(",")[1], "base64")), decode(native))).toBeLessThanOrEqual(1);
  await expect.poll(() => page.workers().length).toBe(0);
});

test("the player's calls act in order, and a value holds in every shot", async ({ page }) => {
  const { origin, stop } = await plainServer();
  await page.goto(`${origin}/lesson.html`);
  const found = await page.evaluate(async () => {
    const { createPlayer } = await import("/class/flyby/player.js");
    const shown = [];
    const film = "set r 10\nshot a 5000\ndisc r\nshot b 5000\ndisc r";
    const player = await createPlayer(document.querySelector("canvas"), film, {
      onFrame: (frame) => shown.push(frame),
    });
    const rest = () => new Promise((done) => setTimeout(done, 400));
    for (let frame = 100; frame <= 3000; frame += 100) {
      void player.seek(frame);
      await new Promise(requestAnimationFrame);
    }
    await rest();
    const dragged = {
      isRising: shown.every((frame, at) => frame >= (shown[at - 1] ?? 0)),
      isOn: player.frame >= 3000,
      playing: player.playing,
    };
    void player.seek(50);
    player.pause();
    await rest();
    const paused = [player.frame, player.playing];
    void player.command("adjust r 300");
    void player.seek(7000);
    const printed = await player.command("print frame r");
    void player.seek(200);
    player.play();
    await rest();
    return { dragged, paused, printed, played: [player.frame >= 200 && player.frame < 1000, player.playing] };
  });
  stop();
  expect(found).toEqual({
    dragged: { isRising: true, isOn: true, playing: true },
    paused: [50, false],
    printed: "2000 300\n",
    played: [true, true],
  });
});
