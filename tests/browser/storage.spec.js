import { zipSync } from "fflate";
import { PNG } from "pngjs";
import { Studio, decode, difference, expect, renderNatively, seeded, test } from "./studio.js";

const FILM = `size 160 90
shot one 40
  key x 0 -1 ; left
  key x 30 1
  set r 0.5
  orbit distance 6
  translate x 0 0
  scale r
  planet
`;

async function settled(studio) {
  await expect(studio.page.getByText("Pending")).toHaveCount(0);
  const script = await studio.script();
  await studio.saved();
  return script;
}

for (const seed of [1981, 1986]) {
  test(`after random edits, a reload gives the same text and pixels (seed ${seed})`, async ({ studio, page }) => {
    await studio.start(FILM);
    const random = seeded(seed);
    const edits = [
      () => studio.enter(`key x ${random(40)} ${random(3)}`),
      () => studio.enter(`(color (rgb 1 ${random(10) / 10} 0))`),
      () => studio.drag(page.locator(".key").last(), random(120) - 80),
      () => studio.drag(studio.canvas, random(100) - 50, random(60) - 30),
      () => studio.drag(page.getByRole("slider", { name: "r", exact: true }), random(60) - 20),
      () => studio.editor.press("Control+End").then(() => page.keyboard.type(`; é ${random(99)}\n`)),
      () => studio.slider.press("Control+z"),
      () => studio.slider.press("Control+y"),
      () => studio.button("Record").click(),
    ];
    for (let step = 0; step < 16; step++) await edits[random(edits.length)]();
    const script = await settled(studio);
    await studio.enter("frame 17");
    const picture = await studio.picture(17);

    await studio.open();
    await studio.enter("frame 17");
    expect(await studio.script()).toBe(script);
    expect(script).not.toBe(FILM);
    expect(difference(await studio.picture(17), picture)).toBe(0);
  });
}

for (const kind of ["render", "project"]) {
  test(`killing a ${kind} worker loses nothing, not even the history`, async ({ studio, page }) => {
    await studio.start(FILM);
    await studio.enter("set r 0.8");
    await studio.enter("frame 3");
    const picture = await studio.picture(3);
    const victims = page.workers().filter((worker) => worker.url().includes(kind));
    expect(victims.length).toBeGreaterThan(0);
    for (const worker of victims) {
      await Promise.all([worker.waitForEvent("close"), worker.evaluate(() => setTimeout(() => self.close()))]);
    }
    await studio.enter("frame 4");
    await studio.picture(4);
    await studio.enter("frame 3");
    expect(difference(await studio.picture(3), picture)).toBe(0);
    await studio.button("Undo").click();
    await studio.expectScript(FILM);
  });
}

test("closing the tab in the middle of typing and of a drag keeps what was shown as saved", async ({
  studio,
  page,
  context,
}) => {
  await studio.start(FILM);
  await studio.enter("set r 0.8");
  const saved = await settled(studio);
  await studio.editor.press("Control+End");
  await page.keyboard.type("; half a thou");
  await studio.drag(studio.button("key x 30"), -100, 0, () => page.close()).catch(() => undefined);

  const again = new Studio(await context.newPage());
  await again.open();
  expect((await again.script()).startsWith(saved)).toBe(true);
});

test("a script that never ends is kept, can be stopped, and can be undone", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.editor.press("Control+End");
  await page.keyboard.insertText("(let spin () (spin))");
  await expect(page.getByText("Escape stops it")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("alert")).toContainText("stopped");
  expect(await settled(studio)).toBe(`${FILM}(let spin () (spin))`);
  await studio.button("Undo").click();
  await studio.expectScript(FILM);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a full disk is shown, and the last saved film opens whole", async ({ studio, page, context, baseURL }) => {
  const browser = await context.newCDPSession(page);
  await browser.send("Storage.overrideQuotaForOrigin", { origin: baseURL, quotaSize: 1 << 20 });
  await studio.start(FILM);
  const random = seeded(7);
  const noise = Object.assign(new PNG({ width: 1024, height: 1024 }), {
    data: Buffer.alloc(4 << 20).map(() => random(256)),
  });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), studio.button("Add files").click()]);
  await chooser.setFiles({ name: "noise.png", mimeType: "image/png", buffer: PNG.sync.write(noise) });
  await expect(studio.status).toHaveText("Not saved: the browser's storage is full");
  await studio.enter("use noise.png as noise");
  expect(await studio.script()).toContain("noise");
  await expect(studio.status).toContainText("Not saved");

  page.on("dialog", (dialog) => dialog.accept());
  await studio.open();
  expect(await studio.script()).toBe(FILM);
});

test("opening an example overwrites nothing, and an earlier version can be restored", async ({ studio, page }) => {
  await studio.start(FILM, "Mine <b>");
  await studio.open();
  await studio.write("; all gone\nshot a 2", 2);
  await studio.saved();
  await studio.openExample("Bounce");
  await expect(studio.editor).toContainText("squash");
  await studio.open();
  await expect(studio.editor).toContainText("squash");

  await studio.button("Films").click();
  await page.getByRole("button", { name: /^Mine <b>/ }).click();
  await expect(studio.editor).toContainText("all gone");
  await studio.button("Earlier versions").click();
  await studio.button("Restore this version").click();
  await studio.expectScript(FILM);
});

test("a second tab cannot overwrite the first", async ({ studio, context }) => {
  await studio.start(FILM);
  const second = new Studio(await context.newPage());
  await second.open();
  await expect(second.status).toContainText("another tab");
  await second.enter("set r 2");
  await second.saved();
  await expect(second.page.getByRole("textbox", { name: "Name of the film" })).toHaveValue("Test (copy)");

  await studio.open();
  expect(await studio.script()).toBe(FILM);
  await second.open();
  expect(await second.script()).toContain("set r 2");
});

test("a saved file renders the same at the command line, and a link carries the film", async ({
  studio,
  page,
  context,
  browser,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await studio.start(FILM);
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Control+s")]);
  expect(download.suggestedFilename()).toBe("Test.flyby");
  const native = renderNatively(await studio.download("Save a .flyby file"), "a.flyby", "--frames", "0");
  expect(difference(await studio.picture(0), decode(native["frame00000.png"]))).toBeLessThanOrEqual(1);

  await studio.button("Copy a link").click();
  await expect(studio.log).toContainText("Copied a link");
  const stranger = new Studio(await browser.newPage());
  await stranger.open(new URL(await page.evaluate(() => navigator.clipboard.readText())).hash);
  expect(await stranger.script()).toBe(FILM);
  await stranger.page.close();
});

test("a damaged, escaping, exploding or newer file is refused, and the open film stays", async ({ studio }) => {
  await studio.start(FILM);
  const film = { "film.fly": Buffer.from("disc 5") };
  const cases = [
    [zipSync(film).slice(0, 60), "damaged"],
    [zipSync({ ...film, "../evil.fly": Buffer.from("") }), "leads outside"],
    [zipSync({ ...film, zeros: new Uint8Array(64 << 20) }), "would expand"],
    [zipSync({ ...film, "flyby.json": Buffer.from('{"format": 7}') }), "format 7, from a newer Flyby"],
  ];
  for (const [bytes, cause] of cases) {
    await studio.openFile("bad.flyby", bytes);
    await expect(studio.log.locator(".error").last()).toContainText(cause);
  }
  expect(await studio.script()).toBe(FILM);
});
