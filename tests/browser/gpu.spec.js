import { QUIET_BROWSER, SOFTWARE_WEBGPU, chromium } from "../../scripts/toolchain.js";
import { plainServer } from "./plain-server.js";
import { decode, difference, expect, renderNatively, test } from "./studio.js";

test.use({ launchOptions: { executablePath: chromium(), args: [...QUIET_BROWSER, ...SOFTWARE_WEBGPU] } });

/** A software adapter takes many seconds to compile the shaders of the test scene. */
const STARTING = { timeout: 100_000 };
test.describe.configure({ timeout: 240_000 });

const FILM = `size 320 180
shot one 2400
camera 0 1.5 6
light sun -1 0.6 1
stars
rotate (* 2.01 frame) z
color tan
planet
rings 1.3 2.2
layer
text "Rings" at -600 400 size 140
`;

const native = (frame) => decode(Object.values(renderNatively(FILM, "film.fly", "--frames", String(frame)))[0]);

function decibels(a, b) {
  expect([a.width, a.height]).toEqual([b.width, b.height]);
  const squares = a.data.reduce((sum, level, at) => sum + (level - b.data[at]) ** 2, 0);
  return 10 * Math.log10((255 ** 2 * 0.75 * a.data.length) / squares);
}

const menu = (page) => page.getByRole("button", { name: /^Renderer: / });
const gpuWorker = async (page) => page.workers().find((worker) => worker.url().includes("gpu.worker"));

/** Has the page take its software adapter for a real card, and runs `change` in the card's worker before it starts. */
async function withCard(page, change = () => {}) {
  await page.addInitScript(() =>
    Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => false }),
  );
  await page.context().route(/gpu\.worker/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${change})();${await response.text()}` });
  });
}

test("a software adapter is used only when it is asked for, and a download only when that is", async ({
  studio,
  page,
}) => {
  const fetched = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await studio.start(FILM);
  await expect(menu(page)).toHaveAccessibleName(/only a software adapter/);
  expect(difference(await studio.picture(0), native(0))).toBeLessThanOrEqual(1);
  expect(fetched.filter((url) => /gpu/.test(url))).toEqual([]);

  await studio.enter("renderer gpu");
  await expect(menu(page)).toHaveText("GPU", STARTING);
  expect(decibels(await studio.picture(0), native(0))).toBeGreaterThan(40);
  expect(await studio.script()).toBe(FILM);

  // A new kind of frame does not wait for its shaders.
  await studio.enter("sphere 1.2 color red");
  await expect(menu(page)).toHaveAccessibleName(/compiles its shaders/);
  await expect.poll(async () => (await studio.color(0.5, 0.5))[1]).toBeLessThan(100);
  await expect(menu(page)).toHaveText("GPU", STARTING);
  await studio.enter("undo");

  await studio.button("Export").click();
  await page.getByRole("combobox", { name: "Format", exact: true }).selectOption("still");
  const usual = decode(await studio.download("Download"));
  expect(difference(usual, native(0))).toBeLessThanOrEqual(1);
  await page.getByRole("combobox", { name: "Render on", exact: true }).selectOption("gpu");
  const [download] = await Promise.all([page.waitForEvent("download", STARTING), studio.button("Download").click()]);
  const fromCard = decode(Buffer.concat(await (await download.createReadStream()).toArray()));
  expect(decibels(fromCard, usual)).toBeGreaterThan(40);
  expect(fromCard.data.equals(usual.data)).toBe(false);
  await studio.button("Close").click();

  await menu(page).click();
  await page.getByRole("menuitemradio", { name: "Processor" }).click();
  await expect(menu(page)).toHaveText("CPU");
  await expect.poll(() => gpuWorker(page)).toBeUndefined();
  await studio.enter("renderer auto");
  await expect(menu(page)).toHaveAccessibleName(/only a software adapter/);
});

/** A blue ball shades a green wall, and a red ball stands 40 out of it. A pixel is 2 units wide. */
const GEOMETRY = `size 960 540
finish shine 0
light sun 0 1 1
card 4000 4000 lit color #00ff00
finish unlit 1
sphere 120 at -400 200 450 color #0000ff
sphere 200 at 400 200 -160 color #ff0000
`;

/** The light of one channel of that film, a pixel at a time, with its place in the film's units. */
function lightOf({ data, width, height }, channel) {
  return Array.from({ length: width * height }, (_, at) => {
    const level = data[4 * at + channel] / 255;
    const light = level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4;
    return { light, x: 2 * ((at % width) + 0.5 - width / 2), y: 2 * (height / 2 - Math.floor(at / width) - 0.5) };
  });
}

function expectPatch(pixels, area, x, y) {
  const sum = (weight) => pixels.reduce((total, pixel) => total + 4 * pixel.light * weight(pixel), 0);
  const found = sum(() => 1);
  expect(Math.abs(found / area - 1)).toBeLessThan(0.01);
  expect(Math.hypot(sum((pixel) => pixel.x) / found - x, sum((pixel) => pixel.y) / found - y)).toBeLessThan(1);
}

test("silhouettes, depth and shadows are where geometry puts them, on both back ends", async ({ studio, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await studio.start(GEOMETRY);
  for (const backEnd of ["cpu", "gpu"]) {
    await studio.enter(`renderer ${backEnd}`);
    await expect(menu(page)).toHaveText(backEnd.toUpperCase(), STARTING);
    const picture = await studio.picture(0);
    expect(picture.width).toBe(960);
    const disc = Math.PI * 120 ** 2;
    expectPatch(lightOf(picture, 2), disc, -400, 200);
    expectPatch(lightOf(picture, 0), disc, 400, 200);
    const wall = lightOf(picture, 1).filter(({ y }) => y < 0);
    const [lit, dark] = [Math.max, Math.min].map((pick) =>
      wall.reduce((own, { light }) => pick(own, light), wall[0].light),
    );
    const shadow = wall.map((pixel) => ({ ...pixel, light: (lit - pixel.light) / (lit - dark) }));
    expectPatch(shadow, disc * Math.SQRT2, -400, -250);
  }
});

test("a card with the smallest limits takes over by itself, and playback outlives its device", async ({
  studio,
  page,
}) => {
  await withCard(page, () => {
    const least = { maxBufferSize: 1 << 28, maxStorageBufferBindingSize: 1 << 27 };
    for (const [limit, value] of Object.entries(least))
      Object.defineProperty(GPUSupportedLimits.prototype, limit, { get: () => value });
    Object.defineProperty(GPUAdapter.prototype, "features", { get: () => new Set() });
    const { requestDevice } = GPUAdapter.prototype;
    // A device that is asked for nothing gets the smallest limits, and no optional feature.
    GPUAdapter.prototype.requestDevice = async function () {
      return (self.device = await requestDevice.call(this));
    };
    const { mapAsync } = GPUBuffer.prototype;
    self.mostRead = 0;
    GPUBuffer.prototype.mapAsync = async function (mode, offset, size) {
      self.mostRead = Math.max(self.mostRead, size);
      return mapAsync.call(this, mode, offset, size);
    };
    // The worker's clock says how quick the card is, whatever the software adapter really takes.
    let clock = 0;
    self.frameTime = 1;
    performance.now = () => (clock += self.frameTime);
  });
  await studio.start(FILM);
  await expect(menu(page)).toHaveAccessibleName(/suits this frame better|: the graphics card/, STARTING);
  // On a busy computer, the software adapter may lose a frame to the processor.
  await expect(async () => {
    await studio.enter("frame 1");
    await studio.enter("frame 0");
    await expect(menu(page)).toHaveText("GPU", { timeout: 3000 });
  }).toPass(STARTING);
  expect(decibels(await studio.picture(0), native(0))).toBeGreaterThan(40);

  // A card that is slower than the processor gives way, and is tried again later.
  const worker = await gpuWorker(page);
  await worker.evaluate(() => (self.frameTime = 300));
  await studio.button("Play").click();
  await expect(menu(page)).toHaveAccessibleName(/suits this frame better/);
  await worker.evaluate(() => (self.frameTime = 1));
  await expect(menu(page)).toHaveText("GPU");

  const frame = async () => Number(await studio.canvas.getAttribute("data-frame"));
  expect(await worker.evaluate(() => self.mostRead), "no picture is read back").toBeLessThan(100);
  await worker.evaluate(() => self.device.destroy());
  await expect(studio.log).toContainText("since its device was lost");
  await expect(menu(page)).toHaveText("CPU");
  const lostAt = await frame();
  await expect.poll(frame).not.toBe(lostAt);

  await studio.button("Pause").click();
  await studio.enter("frame 2");
  expect(difference(await studio.picture(2), native(2))).toBeLessThanOrEqual(1);
  expect(await studio.script()).toBe(FILM);
});

test("a card that paints the test scene wrongly is not used", async ({ studio, page }) => {
  await withCard(page, () => {
    const { draw } = GPURenderPassEncoder.prototype;
    GPURenderPassEncoder.prototype.draw = function (vertices, ...rest) {
      draw.call(this, vertices / 2, ...rest);
    };
  });
  await studio.start(FILM);
  await expect(menu(page)).toHaveAccessibleName(/painted a test scene wrongly/, STARTING);
  expect(difference(await studio.picture(0), native(0))).toBeLessThanOrEqual(1);
});

test("the player takes a card too", async ({ page }) => {
  await withCard(page);
  const { origin, stop } = await plainServer();
  await page.goto(`${origin}/lesson.html`);
  const found = await page.evaluate(async (film) => {
    const { createPlayer } = await import("/class/flyby/player.js");
    const canvas = document.querySelector("canvas");
    const player = await createPlayer(canvas, film, { autoplay: false });
    const first = player.renderer;
    for (let turn = 0; player.renderer !== "gpu"; turn++) {
      await new Promise((done) => setTimeout(done, 500));
      await player.seek(5 + (turn % 2));
    }
    const found = { first, frame: player.frame, picture: canvas.toDataURL() };
    player.close();
    return found;
  }, FILM);
  stop();
  expect(found.first).toBe("cpu");
  const picture = decode(Buffer.from(found.picture.split(",")[1], "base64"));
  expect(decibels(picture, native(found.frame))).toBeGreaterThan(40);
  await expect.poll(() => page.workers().length).toBe(0);
});
