import { expect, litPixels, test } from "./studio.js";

const choose = (page, name, option) => page.getByRole("combobox", { name, exact: true }).selectOption(option);

async function enterWorkshop(studio, script, tool) {
  await studio.start(script);
  await studio.button("Workshop").click();
  await studio.button(tool).click();
}

/** Presses on a surface and drags through places, each as shares of its width and height. */
async function stroke(page, name, ...places) {
  const { x, y, width, height } = await page.getByRole("application", { name }).boundingBox();
  for (const [index, [across, down]] of places.entries()) {
    await page.mouse.move(x + across * width, y + down * height, { steps: 3 });
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

const changedLines = (before, after) => after.split("\n").filter((line, index) => line !== before.split("\n")[index]);

test("painting, carving and the pantograph mark the picture, a step of undo each", async ({ studio, page }) => {
  const script =
    "size 200 200\npicture plan 64 32\n  flood navy\nend\npicture land 200 200\n  flood #808080\nend\nlay land\n";
  await enterWorkshop(studio, script, "Paint");
  await choose(page, "Picture", "land");
  await page.getByLabel("Paint colour").fill("#ff0000");
  await stroke(page, "Picture surface", [0.2, 0.2], [0.8, 0.2]);
  await expect.poll(() => studio.color(0.5, 0.2)).toEqual([255, 0, 0]);
  await expect.poll(() => studio.color(0.5, 0.2, page.getByRole("img", { name: "Picture" }))).toEqual([255, 0, 0]);

  await choose(page, "Tip", "Lower");
  await stroke(page, "Picture surface", [0.5, 0.5]);
  // The depth is a fifth of the way from black to white.
  await expect.poll(async () => Math.abs((await studio.color(0.5, 0.5))[0] - (128 - 51))).toBeLessThan(4);

  await choose(page, "Tip", "Colour");
  await choose(page, "Trace", "plan");
  await stroke(page, "Traced image surface", [0.25, 0.8], [0.3, 0.8]);
  await expect.poll(() => studio.color(0.27, 0.8)).toEqual([255, 0, 0]);
  expect(await studio.color(0.27, 0.8, page.getByRole("img", { name: "Traced image" }))).toEqual([0, 0, 128]);

  for (let step = 0; step < 3; step++) await studio.button("Undo").click();
  await studio.expectScript(script);
});

test("a new globe is painted across its seam, and shows in the live view", async ({ studio, page }) => {
  await enterWorkshop(studio, "size 200 100\n", "Paint");
  await choose(page, "New", "Globe");
  await page.getByLabel("Paint colour").fill("#00ff00");
  await stroke(page, "Picture surface", [0.995, 0.5]);
  await expect.poll(() => studio.color(0.002, 0.5, page.getByRole("img", { name: "Picture" }))).toEqual([0, 255, 0]);
  await stroke(page, "Picture surface", [0.5, 1 / 3]);
  const live = () => studio.color(0.5, 0.5, page.getByRole("img", { name: "Live view" }));
  await expect.poll(async () => (await live()).map((level) => level > 60)).toEqual([false, true, false]);
});

test("an outline traced over a measured blueprint is extruded to its size, and its corners move", async ({
  studio,
  page,
}) => {
  await enterWorkshop(studio, "size 216 216\npicture plan 32 32\n  flood navy\nend\n", "Digitiser");
  await choose(page, "Blueprint", "plan");
  await studio.button("Measure").click();
  page.once("dialog", (dialog) => dialog.accept("500"));
  await stroke(page, "Blueprint surface", [0.25, 0.1], [0.75, 0.1]);
  for (const corner of [
    [0.25, 0.75],
    [0.75, 0.75],
    [0.25, 0.25],
  ])
    await stroke(page, "Blueprint surface", corner);
  await studio.button("Extrude").click();
  // A right triangle with sides of 500 units, which are 100 pixels.
  const area = async () => litPixels(await studio.picture(0));
  await expect.poll(async () => Math.abs((await area()) / 5000 - 1)).toBeLessThan(0.06);

  const before = await studio.script();
  await choose(page, "Outline", { index: 1 });
  const { width } = await page.getByRole("application", { name: "Blueprint surface" }).boundingBox();
  await studio.drag(page.getByLabel("Corner 2", { exact: true }), -width / 4);
  await expect.poll(async () => Math.abs((await area()) / 2500 - 1)).toBeLessThan(0.08);
  expect(changedLines(before, await studio.script())).toHaveLength(1);
});

test("a patch's corner follows the pointer, and changes one line", async ({ studio, page }) => {
  const net = Array.from({ length: 16 }, (_, index) => `${(index % 4) - 1.5} ${(index >> 2) - 1.5} 0`).join("  ");
  const script = `size 640 360\ncamera 2 1 12\nrotate 20 z\npatch ${net} ; a sheet\n`;
  await enterWorkshop(studio, script, "Patch editor");
  const corner = page.getByLabel("Point 16 of line 4", { exact: true });
  await studio.drag(corner, 0);
  await studio.expectScript(script);

  const from = await corner.boundingBox();
  const frame = await studio.canvas.boundingBox();
  const x = from.x + from.width / 2;
  const y = from.y + from.height / 2;
  const near = () => studio.color((x + 20 - frame.x) / frame.width, (y - 12 - frame.y) / frame.height);
  expect(await near()).toEqual([0, 0, 0]);
  await studio.drag(corner, 60, -40);
  await expect
    .poll(async () =>
      Math.hypot((await corner.boundingBox()).x - from.x - 60, (await corner.boundingBox()).y - from.y + 40),
    )
    .toBeLessThan(2);
  await expect.poll(async () => (await near())[1]).toBeGreaterThan(40);
  expect(changedLines(script, await studio.script())).toEqual([expect.stringMatching(/^patch .* ; a sheet$/)]);
});

test("the tree's handles move, turn and scale a part, and keep its symbols", async ({ studio, page }) => {
  const script = "size 360 360\nset lean 0\ntranslate 0 0 0 ; hip\nrotate lean z\nscale 1\nbox 400 40 40\n";
  await enterWorkshop(studio, script, "Tree editor");
  const unit = (await studio.canvas.boundingBox()).height / 1080;
  const list = page.getByRole("list", { name: "Transforms" });
  const drag = async (line, handle, right, up) => {
    await list.getByRole("button", { name: line }).click();
    await studio.drag(page.getByLabel(handle, { exact: true }), right * unit, -up * unit);
  };
  await drag("translate", "Move along x", 270, 50);
  await expect(studio.editor).toContainText(/translate 2[67]\d 0 0 ; hip/);
  await drag("rotate", "Turn", -170, 170);
  await expect(studio.editor).toContainText(/rotate \(\+ lean (89|90|91)\) z/);
  await drag("scale", "Scale", 102, 102);
  await expect(studio.editor).toContainText(/scale (1\.9|2)/);
  await expect.poll(async () => (await studio.color(0.75, 0.17))[1]).toBeGreaterThan(40);
  expect(await studio.color(0.5, 0.5)).toEqual([0, 0, 0]);
});

test("a long stroke on a globe lands under the pointer, and Escape leaves no dab", async ({ studio, page }) => {
  await enterWorkshop(studio, "size 200 100\npicture map 256 128 globe\n  flood black\nend\nlay map\n", "Paint");
  await page.getByLabel("Paint colour").fill("#00ff00");
  await stroke(page, "Picture surface", [0.1, 0.5], [0.9, 0.5]);
  await stroke(page, "Picture surface", [0.2, 0.25], [0.6, 0.25]);
  const green = async (...places) => Promise.all(places.map(async (place) => (await studio.color(...place))[1]));
  await expect.poll(() => green([0.5, 0.5], [0.02, 0.5], [0.4, 0.25], [0.4, 0.1])).toEqual([255, 0, 255, 0]);

  const { x, y, width, height } = await page.getByRole("application", { name: "Picture surface" }).boundingBox();
  await page.mouse.move(x + width / 2, y + 0.75 * height);
  await page.mouse.down();
  await expect.poll(() => green([0.5, 0.75])).toEqual([255]);
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await expect.poll(() => green([0.5, 0.75])).toEqual([0]);
});

test("an unfinished outline's corners move, it is made once, and the next has its own surface", async ({
  studio,
  page,
}) => {
  await enterWorkshop(studio, "size 216 216\npicture plan 32 32\n  flood red\nend\n", "Digitiser");
  await choose(page, "Blueprint", "plan");
  await studio.button("Measure").click();
  page.once("dialog", (dialog) => dialog.accept("30 cm"));
  await stroke(page, "Blueprint surface", [0.25, 0.1], [0.75, 0.1]);
  await expect.poll(async () => Math.round(await page.getByLabel("Height").inputValue())).toBe(60);
  const trace = async () => {
    for (const corner of [
      [0.6, 0.25],
      [0.6, 0.75],
    ])
      await stroke(page, "Blueprint surface", corner);
  };
  await trace();
  const { width } = await page.getByRole("application", { name: "Blueprint surface" }).boundingBox();
  await studio.drag(page.getByLabel("Corner 2", { exact: true }), 0.3 * width);
  await studio.button("Revolve").dblclick();
  await expect(studio.editor).toContainText("revolve");
  const profiles = [...(await studio.script()).matchAll(/revolve (.*)/g)];
  expect(profiles.map(([, numbers]) => numbers.split(/ +/).map(Math.round))).toEqual([[6, 15, 24, -15]]);

  await choose(page, "Blueprint", "None");
  await page.getByLabel("Height").fill("900");
  await trace();
  await studio.button("Revolve").click();
  await expect.poll(async () => (await studio.script()).match(/revolve/g).length).toBe(2);
  await choose(page, "Outline", { index: 2 });
  await expect(page.getByLabel("Corner 2", { exact: true })).toBeInViewport();
  await expect
    .poll(async () => (await studio.color(0.1, 0.1, page.getByRole("img", { name: "Blueprint" })))[0])
    .toBeLessThan(99);
});
