import { expect, litPixels, test } from "./studio.js";

const FILM = `size 320 180
knob radius 0 2
shot one 96
  set radius 1 ; of the ball
  orbit distance 6
  scale radius
  planet ambient 1
`;

test("a knob is pending while it is held, and then one edit", async ({ studio, page }) => {
  await studio.start(FILM);
  const before = litPixels(await studio.picture(0));
  const knob = page.getByRole("slider", { name: "radius" });
  await expect(knob).toHaveAttribute("max", "2");
  await studio.drag(knob, 300, 0, async () => {
    await expect.poll(async () => litPixels(await studio.picture(0))).toBeGreaterThan(4 * before);
    await expect(studio.editor).toContainText("set radius 1 ;");
  });
  await studio.expectScript(FILM.replace("radius 1", "radius 2"));
  await studio.button("Undo").click();
  await studio.expectScript(FILM);
});

test("Record keys the present values, and a field then keys another frame", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.button("Record").click();
  await expect(studio.button("key radius 0")).toBeVisible();
  await studio.enter("frame 50");
  await page.getByRole("textbox", { name: "radius value" }).fill("0.25");
  await page.keyboard.press("Enter");
  await expect(studio.editor).toContainText("key radius 50 0.25");
});

test("dragging in the viewer orbits, pans and zooms, while the film plays on", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.button("Camera").click();
  await studio.button("Play").click();
  const { height } = await studio.canvas.boundingBox();
  await studio.drag(studio.canvas, -height / 4, height / 6);
  await expect(studio.editor).toContainText(/orbit distance 6 azimuth 4[45][\d.]* elevation (29|30)/);
  await page.keyboard.down("Shift");
  await studio.drag(studio.canvas, 0, 40);
  await page.keyboard.up("Shift");
  await expect(studio.editor).toContainText(/ at -?0\.\d+ 0\.\d+/);
  await page.mouse.wheel(0, -200);
  await expect(studio.editor).toContainText("orbit distance 4.67");
  await expect(studio.button("Pause")).toBeVisible();

  for (let step = 0; step < 3; step++) await studio.button("Undo").click();
  await studio.expectScript(FILM);
});

test("the line test draws the same frame in lines", async ({ studio }) => {
  await studio.start(FILM);
  const solid = litPixels(await studio.picture(0));
  await studio.button("Line test").click();
  await expect.poll(async () => litPixels(await studio.picture(0))).toBeLessThan(solid / 2);
  expect(litPixels(await studio.picture(0))).toBeGreaterThan(200);
});

test("the editor completes, explains and underlines, and the help can be searched", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.editor.getByText("orbit").hover();
  await expect(page.getByText("circles a point")).toBeVisible();
  await studio.editor.press("Control+End");
  await page.keyboard.type("textu", { delay: 30 });
  await expect(page.getByRole("option", { name: /texture/ })).toBeVisible();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("textu");
  await page.keyboard.press("Tab");
  await expect(studio.editor).toContainText("texture");

  await page.keyboard.press("F1");
  await page.getByRole("searchbox").fill("optical");
  await page.getByRole("link", { name: "rings", exact: true }).click();
  await expect(page.getByRole("article")).toContainText("rings INNER OUTER");
});
