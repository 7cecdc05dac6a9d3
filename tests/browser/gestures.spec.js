// A gesture hits what it was aimed at, however fast or often it is made.
import { zipSync } from "fflate";
import { expect, litPixels, test, wav } from "./studio.js";

const KEYED =
  "size 160 90\nshot one 100\n  key x 20 1\n  key x 25 2\n  disc x\nshot two 50\n  key x 5 7 ease\n  disc x\n";
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

test("the arrows move the same key every time, past others and however fast", async ({ studio, page }) => {
  await studio.start(KEYED);
  await studio.button("key x 20").focus();
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await studio.expectScript(KEYED.replace("x 20", "x 40"));
  await studio.button("key x 40").focus();
  for (let repeat = 0; repeat < 20; repeat++) await page.keyboard.down("ArrowLeft");
  // It hops over the key on 25.
  await studio.expectScript(KEYED.replace("x 20", "x 19"));
  await expect(studio.log.locator(".error")).toHaveCount(0);
});

test("keys are pasted as they were copied, from two shots and after a knob had the focus", async ({ studio, page }) => {
  await studio.start(KEYED);
  await page.getByRole("textbox", { name: "x value" }).click();
  await studio.button("key x 25").click();
  await studio.button("key x 5").click({ modifiers: ["Shift"] });
  await page.keyboard.press("Control+c");
  await studio.enter("change-key x 25 value 9");
  await studio.enter("delete-keys x 5 in two");
  await studio.enter("frame 40");
  await studio.slider.press("Control+v");
  await expect.poll(() => studio.script()).toMatch(/key x 25 9\s+key x 40 2\s[^]*shot two[^]*key x 20 7 ease/);

  // The keys of one shot stay together, even past its end.
  await studio.button("key x 40").click();
  await studio.button("key x 25").click({ modifiers: ["Shift"] });
  await page.keyboard.press("Control+c");
  await studio.enter("frame 90");
  await studio.slider.press("Control+v");
  await expect.poll(() => studio.script()).toMatch(/key x 90 9\s+key x 105 2\s[^]*shot two/);
});

test("a double click on the bin or on + acts once", async ({ studio }) => {
  await studio.start(KEYED);
  await studio.button("key x 20").click();
  await studio.button("Delete the keys").dblclick({ delay: 120 });
  await studio.expectScript(KEYED.replace("  key x 20 1\n", ""));
  await studio.button("Add a shot").dblclick();
  await expect(studio.slider).toHaveAttribute("max", "245");
  await expect(studio.log.locator(".error")).toHaveCount(0);
});

test("a shot with no length grows back with its key, and a pose stays in its shot", async ({ studio, page }) => {
  const cels = "cel a\n  circle 0 0 9\nend\nsequence s\n  pose 0 a\n  pose 10 a\nend\n";
  await studio.start(`${cels}shot one\n  key x 0 1\n  key x 40 2\n  disc x\nshot two 20\n  draw s\nshot three 30\n`);
  await studio.button("Snap").click();
  await studio.drag(studio.button("key x 40"), -20 * (await studio.frameWidth()));
  await expect(studio.slider).toHaveAttribute("max", "70");
  await expect(page.getByText("Pending")).toHaveCount(0);
  await studio.drag(studio.button("key x 20"), 20 * (await studio.frameWidth()));
  await expect(studio.button("key x 40")).toBeVisible();
  await expect(page.getByText("Pending")).toHaveCount(0);
  await studio.drag(studio.button("pose s 10"), 25 * (await studio.frameWidth()));
  await studio.button("pose s 19").click();
  await page.keyboard.press("ArrowLeft");
  await expect(studio.slider).toHaveValue("59");
  await page.keyboard.press("Alt+ArrowLeft");
  await expect(studio.button("pose s 18")).toBeVisible();
});

test("an overlay's bar is dragged and trimmed, and its keys have a track", async ({ studio, page }) => {
  await studio.start("shot one 100\noverlay from 10 to 39\n  key r 0 5\n  key r 20 50\n  disc r\nend\n");
  await studio.button("Snap").click();
  const frame = await studio.frameWidth();
  await studio.drag(studio.button("overlay-1"), 30 * frame);
  await expect.poll(() => studio.script()).toContain("overlay from 40 to 69");
  await studio.drag(studio.button("overlay-1").locator("i").last(), 10 * frame);
  await expect.poll(() => studio.script()).toContain("overlay from 40 to 79");
  await studio.drag(studio.button("key r 20"), 5 * frame);
  await expect.poll(() => studio.script()).toContain("key r 25 50");
  await expect(page.getByRole("button", { name: "track r" })).toBeVisible();
});

test("a file is placed after one with a longer name, and when a mistake has been mended", async ({ studio, page }) => {
  await studio.start("size 160 90\n");
  await studio.addFiles({ "old-chair.obj": TRIANGLE, "my voice.wav": wav("sine=440", 0.1) });
  await expect(studio.editor).toContainText("sound my-voice");
  await studio.addFiles({ "chair.obj": TRIANGLE, "voice.wav": wav("sine=220", 0.1) });
  await expect(studio.editor).toContainText(/draw chair fit.*sound voice/);
  await studio.editor.press("Control+End");
  await page.keyboard.insertText("oops");
  await studio.addFiles({ "table.obj": TRIANGLE });
  await expect(studio.log).toContainText("when the mistake in the script is mended");
  await studio.button("Undo").hover();
  await studio.editor.press("Control+End");
  await page.keyboard.press("Control+Backspace");
  await expect(studio.editor).toContainText("draw table fit");

  await studio.addFiles({ "bad.gltf": "{" });
  await expect(studio.log.locator(".error")).toHaveCount(1);
  await studio.addFiles({ "notes.txt": "x" });
  await expect(studio.log).toContainText("Added notes.txt");
  await studio.enter("print 1");
  await expect(studio.log.locator(".error")).toHaveCount(1);
});

test("another film starts afresh, and never shows the last one's picture", async ({ studio, page }) => {
  await studio.start("size 160 90\nshot one 200\ndisc 400\n");
  await studio.picture(0);
  await studio.button("Zoom in").click();
  await studio.button("Workshop").click();
  await studio.button("Digitiser").click();
  await page.getByRole("application", { name: "Blueprint surface" }).click();
  await studio.openFile("Broken.flyby", zipSync({ "film.fly": Buffer.from("oops\n") }));
  await expect(page.getByRole("alert")).toContainText("oops");
  await expect(studio.button("Zoom out")).toBeDisabled();
  await expect(page.getByLabel("Corner 1")).toHaveCount(0);
  await studio.button("Done").click();
  expect(litPixels(await studio.picture(0))).toBe(0);
});

test("keys do what is meant after a dialog, a slider and a knob's field", async ({ studio, page }) => {
  const script = "size 160 90\nshot one 200\n  set r 50\n  disc r\nslider r 0 500 label Radius\nconnect d r by 5\n";
  await studio.start(script);
  await studio.button("Help").click();
  await studio.button("Close").click();
  await page.keyboard.press("Space");
  await studio.button("Pause").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  const field = page.getByRole("textbox", { name: "r value" });
  await field.click();
  await page.keyboard.type("999");
  await page.keyboard.press("Escape");
  await expect(field).toHaveValue("50");
  await page.getByRole("slider", { name: "Radius" }).focus();
  await page.keyboard.press("d");
  await expect(field).toHaveValue("55");
  expect(await studio.script()).toBe(script);
});

test("a help example runs in a new film, and the prompt says what an entry waits for", async ({ studio, page }) => {
  await studio.start("shot one 96\n");
  await studio.button("Help").click();
  await page.getByRole("searchbox").fill("trim-shot");
  await page.getByRole("link", { name: "trim-shot", exact: true }).click();
  await studio.button("Put this in the console").click();
  await studio.prompt.press("Enter");
  await expect(studio.slider).toHaveAttribute("max", "131");
  await studio.prompt.fill("(disc (+ 1 2)");
  await studio.prompt.press("Enter");
  await expect(page.getByRole("status", { name: "Unfinished entry" })).toContainText(/\)|parenthesis/);
});

test("a mistake on one frame is named and underlined, and Export says why it cannot go on", async ({
  studio,
  page,
}) => {
  await studio.start("size 160 90\nshot one 20\n  disc (if (= frame 13) -1 50)\n");
  await studio.button("Export").click();
  await page.getByRole("combobox", { name: "Format" }).selectOption("GIF");
  await studio.button("Download").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("on frame 13, film.fly:3");
  await studio.button("Close").click();
  await expect(page.getByRole("alert")).toContainText("Frame 13: film.fly:3");
  await expect(studio.editor.locator(".cm-lintRange-error")).toHaveCount(1);
  await studio.write("oops", 20);
  await studio.button("Export").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("mend it first");
});

test("in a narrow window every tab, the status and the download are in reach", async ({ studio, page }) => {
  await page.setViewportSize({ width: 820, height: 900 });
  await studio.start("size 160 90\nshot one 9\norbit\nsphere\n", "A rather long name for a film");
  await studio.addFiles(Object.fromEntries([1, 2, 3, 4].map((index) => [`a-long-name-${index}.scm`, ""])));
  await studio.button("Record").click();
  await studio.saved();
  for (const part of [studio.status, studio.button("Download video"), studio.button("a-long-name-4.scm")])
    await expect(part).toBeInViewport({ ratio: 1 });
  expect((await studio.status.boundingBox()).width).toBeGreaterThan(40);
  const field = studio.button("track orbit.elevation").locator("span").last();
  expect(await field.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
});

test("the page itself never scrolls", async ({ studio, page }) => {
  await studio.open();
  for (const size of [
    { width: 1366, height: 768 },
    { width: 820, height: 900 },
  ]) {
    await page.setViewportSize(size);
    const extent = ({ scrollWidth, scrollHeight }) => ({ width: scrollWidth, height: scrollHeight });
    expect(await page.locator("html").evaluate(extent)).toEqual(size);
  }
});
