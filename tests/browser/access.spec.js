// The studio for everyone: by keyboard, by touch, with a screen reader, on small screens, and with a microphone.
import AxeBuilder from "@axe-core/playwright";
import { unzipSync, zipSync } from "fflate";
import { QUIET_BROWSER, chromium } from "../../scripts/toolchain.js";
import { expect, test } from "./hand.js";
import { wav } from "./studio.js";

test.use({
  permissions: ["microphone"],
  launchOptions: { executablePath: chromium(), args: [...QUIET_BROWSER, "--use-fake-device-for-media-stream"] },
});

const FULL = `use "tune.wav" as tune
cel calm
  stroke -100 0 100 0
end
sequence face
  pose 0 calm
  pose 24 calm
end
slider r 0 500 label Radius
shot one 2s
  show saturn on 2017-06-15
  layer
  set r 80
  disc r
  draw face
  text "Hello" at 0 380 size 100 as title
  key title.x 0 0
  key title.x 1s 300
  cue boom 1s
  sound tune
shot two 2s
  dissolve 12
  star 0 0 100
overlay from 0 to 60
  text "Over" at 0 -400
end
`;

test("axe finds nothing serious on any panel", async ({ studio, hand, page }) => {
  test.slow();
  const found = [];
  async function audit(panel) {
    const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    found.push(...serious.map(({ id, nodes }) => `${panel}: ${id} at ${nodes[0].target} ${nodes[0].failureSummary}`));
  }
  async function auditDialog(name, open) {
    await open();
    await expect(page.getByRole("dialog")).toBeVisible();
    await audit(name);
    await studio.button("Close").click();
  }
  await studio.open();
  await audit("the first film");
  await studio.openFile("Full.flyby", zipSync({ "film.fly": Buffer.from(FULL), "tune.wav": wav("sine", 1) }));
  await expect(studio.slider).toHaveAttribute("max", "95");
  for (const thing of ["thing Saturn", "bar tune.wav", "thing “Hello”"]) {
    await studio.button(thing).click();
    await expect(page.getByRole("tabpanel", { name: "Selection" }).getByRole("heading").first()).toBeVisible();
    await page.evaluate(() => document.querySelectorAll("details").forEach((more) => (more.open = true)));
    await audit(thing);
  }
  for (const name of ["Shot", "Film", "Knobs"]) {
    await page.getByRole("tab", { name }).click();
    await audit(name);
  }
  await studio.button("Add").click();
  await audit("Add");
  await page.keyboard.press("Escape");
  for (const item of ["Planet…", "Sky…"]) await auditDialog(item, () => hand.choose("Add", item));
  for (const name of ["Films", "New", "Earlier versions", "Credits", "Export", "Help"])
    await auditDialog(name, () => studio.button(name).click());
  await auditDialog("Help's results", async () => {
    await studio.button("Help").click();
    await page.getByRole("searchbox").fill("title");
  });
  await auditDialog("A guide", async () => {
    await studio.button("Help").click();
    await page.getByRole("link", { name: "Drawing", exact: true }).click();
  });
  await studio.enter("no-such-command");
  await studio.button("Curves").click();
  await audit("Curves, and a mistake");
  await studio.button("Draw").click();
  await expect(studio.button("Pen")).toBeVisible();
  await audit("Draw");
  await auditDialog("Library", () => studio.button("Library").click());
  await studio.button("Workshop").click();
  const stations = page.getByRole("toolbar", { name: "Workshop tools" }).getByRole("button");
  await expect(stations.first()).toBeVisible();
  for (const station of await stations.all()) {
    await station.click();
    await audit(`Workshop, ${await station.getAttribute("aria-label")}`);
  }
  await studio.button("Present").click();
  await audit("Present");
  expect(found).toEqual([]);
});

test("a title is added, moved, turned, keyed and timed by keyboard alone", async ({ studio, hand, page }) => {
  await studio.start("shot one 4s\n");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  async function tabTo(name) {
    const isThere = () => studio.button(name).evaluate((own) => own === document.activeElement);
    for (let count = 0; count < 150 && !(await isThere()); count++) await press("Tab");
    await expect(studio.button(name)).toBeFocused();
  }
  await tabTo("Add");
  await press("Enter");
  await expect(page.getByRole("menuitem", { name: "Title" })).toBeFocused();
  await press("ArrowDown", "ArrowUp", "Enter");
  await expect(hand.selection).toHaveText("Selected: “Title”");
  await page.keyboard.type("Hi there\n");
  await expect(studio.canvas).toBeFocused();
  await press("Shift+ArrowDown", "Shift+ArrowRight", "ArrowRight");
  await expect(studio.editor).toContainText('text "Hi there" at 22 360');
  await tabTo("Turn");
  await press("Shift+ArrowLeft");
  await expect(studio.editor).toContainText("turn 15");
  await tabTo("Key Opacity");
  await press("Enter");
  await expect(studio.editor).toContainText("key title.opacity 0 1");
  await tabTo("Start of “Hi there”");
  await press("Shift+ArrowRight", "ArrowRight", "ArrowRight");
  await expect(studio.editor).toContainText("appear title at 0.5s");
});

test.describe("on an upright tablet", () => {
  test.use({ viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true });

  test("a finger adds a shape, drags it and times it", async ({ studio, hand, page }) => {
    await studio.start("shot one 4s\n");
    const device = await page.context().newCDPSession(page);
    async function swipe([x, y], [right, down]) {
      const touch = (type, share) =>
        device.send("Input.dispatchTouchEvent", {
          type,
          touchPoints: share === undefined ? [] : [{ x: x + right * share, y: y + down * share }],
        });
      await touch("touchStart", 0);
      for (const share of [0.25, 0.5, 0.75, 1]) await touch("touchMove", share);
      await touch("touchEnd");
    }
    expect((await studio.canvas.boundingBox()).width).toBeGreaterThan(0.9 * 768);
    for (const name of ["Add", "Play", "Download video"])
      await expect(studio.button(name)).toBeInViewport({ ratio: 1 });
    await studio.button("Add").tap();
    await page.getByRole("menuitem", { name: "Shape" }).tap();
    await page.getByRole("menuitem", { name: "Circle" }).tap();
    await expect(hand.selection).toHaveText("Selected: circle");
    const [from, to] = [await hand.at(0, 0), await hand.at(400, 0)];
    await hand.step(() => swipe(from, [to[0] - from[0], 0]), /circle (399|400|401) 0 180/);
    const { x, y, width, height } = await studio.button("Start of circle").boundingBox();
    await hand.step(async () => swipe([x + width / 2, y + height / 2], [48 * (await studio.frameWidth()), 0]), "at 2s");
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });

  test("a shared film fills the width and plays", async ({ studio, page }) => {
    const film = Buffer.from(zipSync({ "film.fly": Buffer.from("shot one 20s\n  disc (+ 100 frame)\n") }));
    await studio.open(`#film=${film.toString("base64url")}`);
    expect((await studio.canvas.boundingBox()).width).toBeGreaterThan(0.9 * 390);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await studio.canvas.tap();
    await expect(studio.page.locator(".cm-line.lit")).toHaveCount(1);
    for (const part of [studio.canvas, studio.button("Help"), studio.button("Download video")])
      await expect(part).toBeInViewport({ ratio: 1 });
    await studio.button("Play").tap();
    await expect.poll(async () => Number(await studio.canvas.getAttribute("data-frame"))).toBeGreaterThan(10);
  });
});

test("a narration is recorded while the film plays, and lands where it began", async ({ studio, hand, page }) => {
  await studio.start("shot one 10s\n  disc 100\n");
  await hand.goTo(24);
  await hand.choose("Add", "Narration");
  await expect(page.getByRole("timer")).toContainText("Recording, 2 s");
  expect(Number(await studio.slider.inputValue())).toBeGreaterThan(48);
  await studio.button("Stop recording").click();
  await studio.expectScript('use "narration.wav" as narration\nshot one 10s\n  disc 100\n  sound narration at 1s\n');
  const { "narration.wav": file } = unzipSync(await studio.download("Save a .flyby file"));
  const samples = new Int16Array(file.slice(44).buffer);
  expect(samples.length).toBeGreaterThan(1.5 * 24_000);
  // The browser's stand-in for a microphone beeps.
  expect(samples.some((sample) => Math.abs(sample) > 1000)).toBe(true);
  await studio.button("Undo").click();
  await studio.expectScript("shot one 10s\n  disc 100\n");
});
