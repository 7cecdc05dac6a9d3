import { unzipSync } from "fflate";
import { expect, test } from "./studio.js";

const BLANK = "size 640 360\nshot one 25\n";

/** Drags through points of the screen, in the units of a flat layer. */
async function trace({ page }, points) {
  const { x, y, width, height } = await page.getByRole("application", { name: "Drawing surface" }).boundingBox();
  const [first, ...rest] = points.map(([right, up]) => [
    x + width / 2 + (right * height) / 1080,
    y + height / 2 - (up * height) / 1080,
  ]);
  await page.mouse.move(...first);
  await page.mouse.down();
  for (const point of rest) await page.mouse.move(...point, { steps: 4 });
  await page.mouse.up();
}

/** Waits for a drawing's strokes to have these ends. */
async function expectEnds(studio, words, ends) {
  await expect(async () => {
    await studio.enter(`strokes ${words}`);
    const strokes = JSON.parse(await studio.log.locator(".output").last().textContent({ timeout: 500 }));
    const found = strokes.flatMap((it) => [...it[0], ...it.at(-1)]);
    expect(found).toHaveLength(ends.length);
    found.forEach((it, index) => expect(Math.abs(it - ends[index])).toBeLessThan(6));
  }).toPass();
}

test("two drawn poses give inbetweens, and each gesture is one step of undo", async ({ studio }) => {
  await studio.start(BLANK);
  await studio.button("Draw").click();
  await trace(studio, [
    [0, 0],
    [150, 40],
    [300, 0],
  ]);
  await expectEnds(studio, "drawing 0", [0, 0, 300, 0]);
  await studio.enter("frame 24");
  await expect(studio.button("Key frame 24")).toBeVisible();
  await trace(studio, [
    [0, 300],
    [-40, 150],
    [0, 0],
  ]);
  await expectEnds(studio, "drawing 12", [0, 0, 212, 212]);
  expect(Object.keys(unzipSync(await studio.download("Save a .flyby file")))).toContain("cels/drawing/24.fly");

  await studio.button("Select").click();
  await trace(studio, [
    [-40, 150],
    [60, 150],
    [160, 150],
  ]);
  await expectEnds(studio, "drawing 24", [200, 300, 200, 0]);
  await studio.button("Erase").click();
  await trace(studio, [
    [100, 150],
    [260, 150],
  ]);
  await expectEnds(studio, "drawing 24", []);
  await studio.enter("undo");
  await studio.enter("undo");
  await expectEnds(studio, "drawing 24", [0, 300, 0, 0]);

  await studio.drag(studio.button("pose drawing 24"), -12 * (await studio.frameWidth()));
  await expect(studio.button("pose drawing 12")).toBeVisible();
});

test("the matching is shown and pinned, and a kept picture goes into another film", async ({ studio, page }) => {
  const cels =
    "cel a\n  stroke -300 0  -300 200\n  stroke 0 0  0 200\nend\ncel b\n  stroke -200 0  -200 200\n  stroke 100 0  100 200\nend\n";
  await studio.start(`${cels}sequence s\n  pose 0 a\n  pose 10 b\nend\ndraw s\n`);
  await studio.button("Draw").click();
  await studio.button("Matching").click();
  await expect(page.locator(".overlay text")).toHaveText(["1", "2", "1", "2"]);
  await trace(studio, [[-300, 100]]);
  await trace(studio, [[100, 100]]);
  await expect(studio.editor).toContainText("pair 1 2");
  await expect(page.locator(".overlay .pinned")).toHaveCount(1);

  page.on("dialog", (dialog) => dialog.accept("posts/left"));
  await studio.button("Library").click();
  await studio.button("Keep a").click();
  await expect(studio.button("posts/left")).toBeVisible();
  await studio.start(BLANK, "Other");
  await studio.button("Draw").click();
  await studio.button("Library").click();
  await studio.button("posts/left").click();
  await expectEnds(studio, "drawing 0", [-300, 0, -300, 200, 0, 0, 0, 200]);
});

test("the formula reader is fetched only when a formula is first set", async ({ studio, page }) => {
  const fetched = [];
  page.context().on("request", (request) => /readers.*wasm/.test(request.url()) && fetched.push(request.url()));
  await studio.start(BLANK);
  expect(fetched).toEqual([]);
  await studio.enter('cel f\nmath "x"\nend\nstrokes f');
  await expect(studio.log.locator(".output").last()).toContainText("[[[");
  expect(fetched).toHaveLength(1);
});
