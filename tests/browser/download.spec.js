import { Studio, decode, difference, expect, renderNatively, test } from "./studio.js";

const FILM = `size 401 227
key t 0 1981-08-25T18:00
key t 4 1981-08-26T05:00 linear
time t
view from voyager2 at saturn
fov 70
space
layer opacity 0.7
text "Saturn" at 0 400`;

test("the download holds the frames that the command line renders", async ({ studio }) => {
  await studio.open();
  await studio.write(FILM, 5);
  const downloaded = await studio.frames();
  const native = renderNatively(FILM);
  expect(Object.keys(downloaded)).toEqual([0, 1, 2, 3, 4].map((frame) => `frame0000${frame}.png`));
  for (const name in native) expect(difference(decode(downloaded[name]), decode(native[name]))).toBeLessThanOrEqual(1);
});

test("neither the number of workers nor a canvas that reads back noise changes a byte", async ({ browser }) => {
  const results = [];
  for (const workers of [1, 3]) {
    const studio = new Studio(await browser.newPage());
    await studio.open(`?workers=${workers}`);
    await studio.write(FILM, 5);
    await studio.enter("frame 2");
    const shown = await studio.picture(2);
    if (workers === 3) {
      const spoil = () => {
        const noise = (width, height) =>
          new ImageData(
            new Uint8ClampedArray(width * height * 4).map(() => Math.random() * 255),
            width,
          );
        for (const context of [globalThis.CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
          if (context) context.prototype.getImageData = (x, y, width, height) => noise(width, height);
        }
        OffscreenCanvas.prototype.convertToBlob = async () => new Blob(["noise"]);
        if (!globalThis.HTMLCanvasElement) return;
        HTMLCanvasElement.prototype.toBlob = (done) => done(new Blob(["noise"]));
        HTMLCanvasElement.prototype.toDataURL = () => "data:,noise";
      };
      for (const place of [studio.page, ...studio.page.workers()]) await place.evaluate(spoil);
    }
    results.push({ shown, zip: await studio.download("Download frames") });
    await studio.page.close();
  }
  expect(difference(results[0].shown, results[1].shown)).toBe(0);
  expect(results[0].zip.equals(results[1].zip)).toBe(true);
});

test("a download shows its progress and can be cancelled", async ({ studio, page }) => {
  await studio.open();
  await studio.write("shot long 100000\nshow saturn", 100_000);
  await studio.button("Download frames").click();
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /[1-9]/);
  await studio.button("Cancel").click();
  await expect(studio.log).toContainText("cancelled");
  await studio.write(FILM, 5);
  expect(Object.keys(await studio.frames())).toHaveLength(5);
});
