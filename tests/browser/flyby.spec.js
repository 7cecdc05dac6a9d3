import { FIRST_FILM, decode, difference, expect, renderNatively, test } from "./studio.js";

test("the studio opens on the Saturn film, playing, and fetches only the maps that it shows", async ({
  studio,
  page,
}) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await studio.open();
  await expect(studio.slider).toHaveAttribute("max", "239");
  await expect.poll(async () => Number(await studio.canvas.getAttribute("data-frame"))).toBeGreaterThan(24);
  expect(fetched.filter((url) => /earth|jupiter/.test(url) || !/^(blob:)?http:\/\/127\.0\.0\.1/.test(url))).toEqual([]);
});

test("a paused frame is the command line's at the same size", async ({ studio }) => {
  await studio.open();
  await studio.enter("frame 170");
  const shown = await studio.picture(170);
  expect(shown.width).toBe(Math.round((await studio.canvas.boundingBox()).width));
  const native = renderNatively(FIRST_FILM, "film.fly", "--frames", "170", "--size", `${shown.width}x${shown.height}`);
  expect(difference(shown, decode(native["frame00170.png"]))).toBeLessThanOrEqual(1);
});

test("show, key the field of view, drag the playhead, and the picture follows", async ({ studio, page }) => {
  await studio.open();
  await studio.enter("frame 0");
  await studio.enter('show saturn from mimas on "Aug 28 1981"');
  await expect(studio.editor).toContainText("view from mimas at saturn");
  await studio.enter("key fov 0 120");
  await studio.enter("key fov 239 50");
  // The planet's own yellow down the middle column, which leaves out the stars and the title.
  const diameter = ({ data, width, height }) =>
    Array.from({ length: height }, (_, row) => 4 * (row * width + (width >> 1))).filter(
      (at) => data[at] > data[at + 2] + 15,
    ).length;
  const enlargement = (fov) => Math.tan(Math.PI / 3) / Math.tan((fov * Math.PI) / 360);
  const wide = diameter(await studio.picture(0));

  const ruler = await studio.slider.boundingBox();
  await page.mouse.move(ruler.x + 2, ruler.y + 10);
  await page.mouse.down();
  await page.mouse.move(ruler.x + ruler.width / 2, ruler.y + 10, { steps: 5 });
  const halfway = diameter(await studio.picture(await studio.slider.inputValue()));
  await page.mouse.move(ruler.x + ruler.width + 10, ruler.y + 10, { steps: 5 });
  await page.mouse.up();
  expect(Math.abs(halfway / wide / enlargement(85) - 1)).toBeLessThan(0.12);
  expect(Math.abs(diameter(await studio.picture(239)) / wide / enlargement(50) - 1)).toBeLessThan(0.12);
});

test("the console completes, remembers, and leaves the script alone after a mistake", async ({ studio }) => {
  await studio.open();
  const script = await studio.script();
  await studio.prompt.pressSequentially("show sat");
  await studio.prompt.press("Tab");
  await expect(studio.prompt).toHaveValue("show saturn ");
  await studio.enter("show <b>mimsa</b>");
  await expect(studio.log).toContainText('console:1:6: no body is called "<b>mimsa</b>"');
  expect(await studio.script()).toBe(script);
  await studio.prompt.press("ArrowUp");
  await expect(studio.prompt).toHaveValue("show <b>mimsa</b>");
});

test("playback stops on the last frame unless it loops", async ({ studio }) => {
  await studio.open();
  await studio.write("size 160 90\nshot count 6\ntext frame size 400", 6);
  await studio.button("Play").click();
  await studio.button("Loop").click();
  await expect(studio.button("Play")).toBeVisible();
  await expect(studio.slider).toHaveValue("5");
});
