import { expect, test } from "./studio.js";

const FILM = `; Two shots\r
size 320 180\r
\r
; The first\r
shot one 48\r
  key x 0   -300    ; from the left\r
  key x 20  300 ease ; to the right, 20 frames on\r
  translate x 0 0\r
  disc 100\r
\r
shot two 24\r
  text "Two"\r
`;

test("dragging a key changes exactly that number, and undo restores the text byte for byte", async ({
  studio,
  page,
}) => {
  await studio.start(FILM);
  await studio.drag(studio.button("key x 20"), 11 * (await studio.frameWidth()), 0, () =>
    expect(page.getByText("Pending")).toBeVisible(),
  );
  await studio.expectScript(FILM.replace("x 20 ", "x 31 "));
  await page.keyboard.press("Control+z");
  await studio.expectScript(FILM);
  await expect(studio.button("Undo")).toBeDisabled();
  await page.keyboard.press("Control+Shift+z");
  await expect(studio.button("key x 31")).toBeVisible();
});

test("Escape abandons a drag, and a dragged key snaps to the playhead", async ({ studio, page }) => {
  await studio.start(FILM);
  const width = await studio.frameWidth();
  await studio.drag(studio.button("key x 20"), 9 * width, 0, async () => {
    await expect(studio.button("key x 29")).toBeVisible();
    await page.keyboard.press("Escape");
  });
  await expect(studio.button("key x 20")).toBeVisible();
  await studio.enter("frame 30");
  await studio.drag(studio.button("key x 20"), 10 * width + 5.8);
  await studio.expectScript(FILM.replace("x 20 ", "x 30 "));
});

test("keys are added, selected, moved, copied and deleted, by pointer and by keyboard", async ({ studio, page }) => {
  await studio.start(FILM);
  const width = await studio.frameWidth();
  const key = await studio.button("key x 0").boundingBox();
  await page.mouse.dblclick(key.x + key.width / 2 + 10 * width, key.y + 8);
  const added = FILM.replace("left\r\n", "left\r\n  key x 10 0\r\n");
  await studio.expectScript(added);

  await page.mouse.move(key.x + 30 * width, key.y + 40);
  await page.mouse.down();
  await page.mouse.move(key.x + 6 * width, key.y, { steps: 4 });
  await page.mouse.up();
  await expect(page.locator(".key[aria-pressed=true]")).toHaveCount(2);
  await studio.button("key x 10").focus();
  await page.keyboard.press("ArrowRight");
  await expect(studio.button("key x 21")).toBeVisible();
  await page.keyboard.press("Control+c");
  await studio.enter("frame 35");
  await studio.slider.focus();
  await page.keyboard.press("Control+v");
  await expect(studio.editor).toContainText("key x 45 300 ease");
  await expect(studio.button("key x 45")).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.press("Delete");
  await studio.expectScript(added.replace("x 10", "x 11").replace("x 20", "x 21"));
});

test("the curve editor changes values, laws and handles", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.button("Curves").click();
  const low = await studio.button("key x 0").boundingBox();
  const high = await studio.button("key x 20").boundingBox();
  await studio.drag(studio.button("handle 1 of x 20"), 0, (high.y - low.y) / 2);
  await expect(studio.editor).toContainText(/300 bezier 0.33 0\.(49|5|51) 0.67 1 ; to the right/);
  await expect(page.getByText("Pending")).toHaveCount(0);
  await studio.drag(studio.button("key x 20"), 0, (low.y - high.y) / 4);
  await expect(studio.editor).toContainText(/key x 20 +1[45]\d bezier/);
  await page.getByRole("combobox", { name: "Law" }).selectOption("hold");
  await expect(studio.editor).toContainText(/\d hold ; to the right/);
  await studio.button("Loop x").click();
  await expect(studio.editor).toContainText("loop x");
});

test("shots are trimmed, reordered and added, and in and out points narrow playback", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.drag(studio.button("shot one").locator(".edge"), -12 * (await studio.frameWidth()));
  await studio.expectScript(FILM.replace("one 48", "one 36"));
  await studio.drag(studio.button("shot two"), -30 * (await studio.frameWidth()));
  await expect.poll(() => studio.script()).toMatch(/shot two 24\r\n {2}text "Two"\r\n\r\n; The first\r\nshot one 36/);
  await studio.button("Add a shot").click();
  await expect(studio.slider).toHaveAttribute("max", "155");

  await expect(studio.slider).toHaveValue("60");
  await page.keyboard.press("]");
  await expect(studio.editor).toContainText("play to 60");
  await studio.drag(studio.button("In point"), 50 * (await studio.frameWidth()));
  await expect(studio.editor).toContainText("play from 50 to 60");
  await studio.button("Ping-pong").click();
  await studio.button("Play").click();
  const seen = await studio.canvas.evaluate(
    (canvas) =>
      new Promise((done) => {
        const frames = [];
        new MutationObserver(() => frames.push(Number(canvas.dataset.frame)) > 40 && done(frames.slice(2))).observe(
          canvas,
          { attributeFilter: ["data-frame"] },
        );
      }),
  );
  expect(seen.filter((frame) => frame < 50 || frame > 60)).toEqual([]);
  expect(seen.filter((frame, index) => frame === seen[index - 1] - 1).length).toBeGreaterThan(5);
  await expect(page.getByRole("meter", { name: "Cached frames" })).toHaveAttribute("aria-valuenow", /^1\d$/);
});

test("zooming spreads the frames out, and an edit in the script moves the key", async ({ studio, page }) => {
  await studio.start(FILM);
  const width = await studio.frameWidth();
  await studio.button("Zoom in").click();
  await expect.poll(() => studio.frameWidth()).toBeCloseTo(1.5 * width, 1);
  await studio.editor.getByText("20", { exact: true }).dblclick();
  await page.keyboard.type("12");
  await expect(studio.button("key x 12")).toBeVisible();
  await studio.expectScript(FILM.replace("x 20 ", "x 12 "));
});

test("Space plays after a click on a button, and a dragged key stops at the cut", async ({ studio, page }) => {
  await studio.start("shot one 20\nkey x 0 0\nkey x 10 9\ndisc x\nshot two 20\n");
  await studio.drag(studio.button("key x 10"), 20 * (await studio.frameWidth()));
  await expect(studio.editor).toContainText("key x 19 9");
  await studio.button("Curves").click();
  await page.keyboard.press("Space");
  await expect(studio.button("Pause")).toBeVisible();
  await expect(studio.button("Curves")).toHaveAttribute("aria-pressed", "true");
});

test("edits show while the film plays on, no frame of the old film follows them, and a mistake stops nothing", async ({
  studio,
  page,
}) => {
  const film = (color) => `size 320 180\nshot one 2400\ncolor ${color}\nrotate frame z\ndisc 450\n`;
  await studio.start(film("#ff0000"));
  await studio.button("Play").click();
  await studio.canvas.evaluate((canvas) => {
    window.seen = [];
    const note = () => {
      const [red, green] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
      window.seen.push({ frame: Number(canvas.dataset.frame), red, green });
    };
    new MutationObserver(note).observe(canvas, { attributeFilter: ["data-frame"] });
  });
  const shownWith = (green) => page.evaluate((own) => window.seen.filter((one) => one.green === own).length, green);
  await expect.poll(() => shownWith(0)).toBeGreaterThan(3);

  for (const green of ["20", "40", "60", "80"]) await studio.editor.fill(film(`#ff${green}00`));
  await expect.poll(() => shownWith(0x80)).toBeGreaterThan(10);
  await expect(studio.button("Pause")).toBeVisible();
  const seen = await page.evaluate(() => window.seen);
  const isBehind = (one, index) => one.green < seen[index - 1]?.green || one.frame < seen[index - 1]?.frame;
  expect(seen.filter((one, index) => one.red !== 255 || isBehind(one, index))).toEqual([]);

  await studio.editor.fill(film("(no-such-colour)"));
  await expect(page.getByText("This is the last good film.")).toBeVisible();
  const before = await shownWith(0x80);
  await expect.poll(() => shownWith(0x80)).toBeGreaterThan(before + 3);
  await studio.editor.fill(film("#ffa000"));
  await expect.poll(() => shownWith(0xa0)).toBeGreaterThan(3);
});
