import { unzipSync } from "fflate";
import { difference, expect, test } from "./studio.js";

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
    const found = strokes.flatMap((stroke) => [...stroke[0], ...stroke.at(-1)]);
    expect(found).toHaveLength(ends.length);
    found.forEach((number, index) => expect(Math.abs(number - ends[index])).toBeLessThan(6));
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

const circling = (x, y, radius, turns) =>
  Array.from({ length: 25 }, (_, step) => [
    x + radius * Math.cos((step / 24) * turns * 2 * Math.PI) + step / 3,
    y + radius * Math.sin((step / 24) * turns * 2 * Math.PI),
  ]);
const ORANGE = [0xe8, 0x74, 0x3b];
const colorAt = (studio, x, y) => studio.color(0.5 + x / 1920, 0.5 - y / 1080);

test("a loop that overshoots is closed, filled, pulled, picked by its fill, restyled and keyed", async ({ studio }) => {
  await studio.start(BLANK);
  await studio.button("Draw").click();
  await trace(studio, circling(0, 0, 200, 1.08));
  await studio.button("Bucket").click();
  await trace(studio, [[0, 0]]);
  await expect.poll(() => colorAt(studio, 0, 0)).toEqual(ORANGE);
  const [outline] = JSON.parse(await studio.printed("strokes drawing 0"));
  const turns = outline.slice(2).map(([x, y], index) => {
    const [[ax, ay], [bx, by]] = outline.slice(index);
    return Math.abs(
      Math.atan2((bx - ax) * (y - by) - (by - ay) * (x - bx), (bx - ax) * (x - bx) + (by - ay) * (y - by)),
    );
  });
  expect(outline.at(-1)).toEqual(outline[0]);
  expect(Math.max(...turns)).toBeLessThan(0.5);

  await studio.button("Pen").click();
  await trace(studio, circling(-700, -300, 28, 1));
  await expect
    .poll(async () =>
      JSON.parse(await studio.printed("strokes drawing 0")).map((stroke) => `${stroke[0]}` === `${stroke.at(-1)}`),
    )
    .toEqual([true, true]);

  await studio.button("Pull a point").click();
  await trace(studio, [
    [700, 400],
    [600, 300],
  ]);
  await trace(studio, [
    [2, 200],
    [0, 450],
  ]);
  await expect.poll(() => colorAt(studio, 0, 260)).toEqual(ORANGE);
  expect(await colorAt(studio, 560, 280)).toEqual([0, 0, 0]);

  await studio.enter("new-pose drawing 24");
  await studio.enter("frame 24");
  await studio.button("Select").click();
  await trace(studio, [
    [0, 0],
    [600, 0],
  ]);
  await expect.poll(() => colorAt(studio, 600, 0)).toEqual(ORANGE);
  await studio.button("Restyle").click();
  await studio.enter("frame 12");
  const before = await studio.picture(12);
  await studio.button("Key frame 12").dblclick();
  await expect(studio.button("pose drawing 12")).toBeVisible();
  expect(await colorAt(studio, 300, 0)).toEqual(ORANGE);
  // The copy's numbers are rounded. A white line that shifts by a quarter of a pixel changes by 64 levels.
  expect(difference(await studio.picture(12), before)).toBeLessThan(64);
});

test("a line is cut and joined, and strokes stay where they are drawn, in playback and beside a fitted drawing", async ({
  studio,
}) => {
  await studio.start("size 640 360\ncel a\n  stroke -10 0 10 0 width 0.1\nend\nshot one 2000\n  draw a fit\n");
  await studio.button("Draw").click();
  await studio.button("Play").click();
  await studio.button("Line").click();
  await trace(studio, [
    [-360, 360],
    [360, 360],
  ]);
  await expect.poll(async () => (await colorAt(studio, 0, 360))[0]).toBeGreaterThan(150);
  expect((await colorAt(studio, 700, 0))[0]).toBeGreaterThan(150);
  await studio.button("Cut").click();
  await trace(studio, [[0, 0]]);
  await expect.poll(async () => JSON.parse(await studio.printed("strokes a")).length).toBe(3);
  await studio.button("Select").click();
  await trace(studio, [
    [-800, -60],
    [800, 60],
  ]);
  await studio.button("Join").click();
  await expect.poll(async () => JSON.parse(await studio.printed("strokes a")).length).toBe(2);
});

test("black icons show when they are dropped, and the library makes two poses of them", async ({ studio, page }) => {
  const icon = (shape) => `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">${shape}</svg>`;
  await studio.start(BLANK);
  await studio.addFiles({
    "dot.svg": icon('<circle cx="12" cy="12" r="9"/>'),
    "box.svg": icon('<path d="M3 3H21V21H3Z"/>'),
  });
  await expect(studio.editor).toContainText("draw box");
  await expect
    .poll(async () => [await colorAt(studio, 0, 0), await colorAt(studio, 900, 0)].flat())
    .toEqual([0, 0, 0, 255, 255, 255]);
  await studio.button("Draw").click();
  for (const [frame, name] of [
    [0, "dot"],
    [24, "box"],
  ]) {
    await studio.enter(`frame ${frame}`);
    await studio.button("Library").click();
    await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
    await expect(studio.button(`pose drawing ${frame}`)).toBeVisible();
  }
  expect(JSON.parse(await studio.printed("strokes box"))).toHaveLength(1);
});

test("an undo straight after a gesture is about it, a selection stays on its stroke, and a bucket that misses does nothing", async ({
  studio,
  page,
}) => {
  const script =
    "size 640 360\ncel a\n  stroke -300 0  -300 200\n  stroke 0 0  0 200\n  stroke 300 0  300 200\nend\ndraw a\n";
  await studio.start(script);
  await studio.enter("fps 30");
  const before = await studio.script();
  await studio.button("Draw").click();
  await studio.button("Bucket").click();
  await trace(studio, [[150, 100]]);
  await expect(studio.log).toContainText("Nothing encloses that place");
  await studio.button("Erase").click();
  await trace(studio, [
    [-350, 100],
    [-250, 100],
  ]);
  await page.keyboard.press("Control+z");
  await expect(studio.log).toContainText("undo: ");
  expect(await studio.script()).toBe(before);

  await studio.button("Redo").click();
  await expectEnds(studio, "a", [0, 0, 0, 200, 300, 0, 300, 200]);
  await studio.button("Select").click();
  await trace(studio, [[0, 100]]);
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Delete");
  await expectEnds(studio, "a", [-300, 0, -300, 200, 300, 0, 300, 200]);
});

test("the palette writes dashes, sharp ends and a gradient", async ({ studio, page }) => {
  await studio.start(BLANK);
  await studio.button("Draw").click();
  await page.getByRole("combobox", { name: "Dashes" }).selectOption("dashed");
  await page.getByRole("combobox", { name: "Ends and corners" }).selectOption("sharp");
  await page.getByRole("checkbox", { name: "Fill" }).check();
  await page.getByRole("checkbox", { name: "Gradient" }).check();
  await page.getByRole("button", { name: /^Circle/ }).click();
  await trace(studio, [
    [0, 0],
    [300, 0],
  ]);
  const cel = async () =>
    String(Buffer.from(unzipSync(await studio.download("Save a .flyby file"))["cels/drawing/0.fly"] ?? []));
  await expect.poll(cel).toMatch(/closed .* dashes .* joins miter .*gradient/);
  await expect(async () => expect(await studio.color(0.5, 0.3)).not.toEqual(await studio.color(0.5, 0.7))).toPass();
});
