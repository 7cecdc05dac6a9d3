// Work in the studio is not lost: to another tab, a reload, a download or a slip of the hand.
import { unzipSync, zipSync } from "fflate";
import { Studio, decode, expect, litPixels, test, wav } from "./studio.js";

const FILM = "size 160 90\nshot one 4\n  set r 50\n  disc r\n";
const nameOf = (page) => page.getByRole("textbox", { name: "Name of the film" });

test("a store of format 1 opens whole, with its versions", async ({ studio, page }) => {
  await page.goto("/CREDITS.md").catch(() => page.goto("/player.js"));
  await page.evaluate(async () => {
    const opening = indexedDB.open("flyby", 1);
    opening.onupgradeneeded = ({ target: { result } }) => {
      const contents = result.createObjectStore("contents");
      const versions = result.createObjectStore("versions", { keyPath: ["project", "began"] });
      result.createObjectStore("thumbnails");
      result
        .createObjectStore("projects", { keyPath: "id" })
        .put({ id: "1-2-3", name: "Old", revision: 2, updated: 9 });
      contents.put(new Uint8Array(5 << 20).fill(7), ["1-2-3", "large"]);
      for (const [began, text] of ["disc 1\n", "disc 2\n"].entries()) {
        contents.put(new TextEncoder().encode(text), ["1-2-3", text]);
        const files = [
          ["film.fly", text],
          ["large.bin", "large"],
        ];
        versions.put({ project: "1-2-3", began, updated: began, bytes: 7 + (5 << 20), files });
      }
    };
    await new Promise((done) => (opening.onsuccess = done));
    localStorage.setItem("flyby.last", "1-2-3");
  });
  await studio.open();
  await studio.saved();
  await expect(page.getByRole("list", { name: "Files" })).toContainText("large.bin");
  expect([await studio.script(), await nameOf(page).inputValue()]).toEqual(["disc 2\n", "Old"]);
  await studio.button("Earlier versions").click();
  await studio.button("Restore this version").click();
  await studio.expectScript("disc 1\n");
});

test("a script that is deleted beside a large file can be restored, and that file plays after a reload", async ({
  studio,
  page,
}) => {
  await studio.start(FILM);
  await studio.addFiles({ "voice.wav": wav("sine=440", 60) });
  await expect(studio.editor).toContainText("sound voice");
  await studio.editor.press("Control+End");
  await page.keyboard.insertText(Array.from({ length: 40 }, (_, line) => `; line ${line}\n`).join(""));
  await studio.saved();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await studio.saved();
  await studio.open();
  await studio.button("Earlier versions").click();
  await studio.button("Restore this version").click();
  await expect.poll(() => studio.script()).toContain("; line 39");
  await expect(page.getByRole("img", { name: "Waveform" })).toHaveAttribute("data-stretches", "1");
});

test("a second tab follows the first, takes over when that closes, and is told of a deletion", async ({
  studio,
  page,
  context,
}) => {
  await studio.start(FILM);
  const second = new Studio(await context.newPage());
  await second.open();
  await expect(second.status).toContainText("another tab");
  await studio.enter("set r 77");
  await studio.saved();
  await page.close();
  await second.saved();
  await second.enter('text "hello"');
  await second.saved();
  await expect(nameOf(second.page)).toHaveValue("Test");
  expect(await second.script()).toMatch(/set r 77[^]*text "hello"/);

  const third = new Studio(await context.newPage());
  await third.open();
  await third.openExample("Bounce");
  await third.button("Films").click();
  third.page.once("dialog", (dialog) => dialog.accept());
  await third.button("Delete Test").click();
  await expect(second.status).toHaveText("Not saved: it was deleted in another tab");
  await second.enter("disc 9");
  await second.saved();
  await second.open();
  expect(await second.script()).toContain("disc 9");
});

test("a name is saved as it is typed, and the open film's card leaves the history alone", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.enter("disc 9");
  await studio.button("Films").click();
  await page.getByRole("button", { name: /Open now/ }).click();
  await studio.button("Undo").click();
  await studio.expectScript(FILM);
  await nameOf(page).fill("");
  await nameOf(page).pressSequentially("Orbits");
  await studio.saved();
  await studio.open();
  await expect(nameOf(page)).toHaveValue("Orbits");
});

test("a pending value outlasts an edit, a steer, a presentation and a reload, and is in a download", async ({
  studio,
  page,
}) => {
  await studio.start(`${FILM}  layer\n  orbit distance 900\n  sphere 0.1\n`);
  await studio.enter("adjust r 300");
  await studio.enter("fps 30");
  await studio.button("Camera").click();
  await studio.drag(studio.canvas, 40);
  await expect(studio.editor).toContainText("azimuth");
  await studio.button("Present").click();
  await studio.button("End the presentation").click();
  await studio.saved();
  await studio.open();
  expect(await studio.printed("print r")).toBe("300");
  // The disc is 25 pixels in radius.
  expect(litPixels(decode((await studio.frames())["frame00000.png"])) / (Math.PI * 625)).toBeCloseTo(1.05, 1);
  expect(await studio.script()).toContain("set r 50");
  page.once("dialog", (dialog) => dialog.accept());
  expect(await studio.script()).toContain("set r 300");
});

test("a download finishes with the film as it was, through an edit and another film", async ({ studio, page }) => {
  const script =
    'size 640 360\nuse "dot.svg" as dot\nshot one 120\ncamera 0 0 4\nrotate frame y\ntexture checker\nsphere\n';
  await studio.open();
  const dot = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>';
  await studio.openFile("Test.flyby", zipSync({ "film.fly": Buffer.from(script), "dot.svg": Buffer.from(dot) }));
  await expect(studio.slider).toHaveAttribute("max", "119");
  const downloading = page.waitForEvent("download", { timeout: 100_000 });
  await studio.button("Download frames").click();
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /[1-9]/);
  await studio.editor.press("Control+End");
  await page.keyboard.insertText('layer\ntext "Late" size 900\n(let spin () (spin))');
  await expect(page.getByText("Escape stops it")).toBeVisible();
  await page.keyboard.type(" ");
  await studio.openExample("Bounce");
  const frames = unzipSync(Buffer.concat(await (await (await downloading).createReadStream()).toArray()));
  const lit = Object.values(frames).map((png) => litPixels(decode(png)));
  expect(lit).toHaveLength(120);
  expect(Math.max(...lit) / Math.min(...lit)).toBeLessThan(1.3);
});

test("an entry that Escape has cleared comes back, and an undo says what it undid", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.enter('text "hello"');
  for (const line of ["cel dot", "circle 0 0 9 ", "stroke 0 0 5 5 "]) {
    await studio.prompt.pressSequentially(line);
    await studio.prompt.press("Enter");
    await expect(studio.prompt).toHaveValue(new RegExp(`${line}\\n`));
  }
  await expect(page.getByRole("status", { name: "Unfinished entry" })).toContainText("end");
  await expect(async () => {
    await studio.prompt.press("Escape");
    await expect(studio.prompt).toHaveValue("", { timeout: 200 });
  }).toPass();
  await page.keyboard.press("Control+z");
  await expect(studio.prompt).toHaveValue(/^cel dot[^]*5 5/);
  await expect(studio.editor).toContainText("hello");
  await studio.button("Undo").click();
  await expect(studio.log).toContainText(/undo: .*text "hello"/);
});

test("two models keep their own materials, whether those come with them or after them", async ({ studio }) => {
  const square = "mtllib material.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
  const paint = (color) => `newmtl a\nKd ${color}\n`;
  await studio.start("size 160 90\nshot a 1\nshot b 1\nshot c 1\n");
  await studio.addFiles({ "red.obj": square, "material.mtl": paint("1 0 0") });
  await expect(studio.editor).toContainText("draw red");
  await studio.enter("frame 1");
  await studio.addFiles({ "green.obj": `${square}# 2`, "material.mtl": paint("0 1 0") });
  await expect(studio.editor).toContainText("draw green");
  await studio.enter("frame 2");
  await studio.addFiles({ "blue.obj": `${square}# 3` });
  await expect(studio.editor).toContainText("draw blue");
  await studio.addFiles({ "material.mtl": paint("0 0 1") });
  await expect(studio.log).toContainText("blue-material.mtl");
  for (const [channel, frame] of [0, 1, 2].entries()) {
    await studio.enter(`frame ${frame}`);
    await studio.picture(frame);
    const color = await studio.color(0.5, 0.5);
    expect(color.indexOf(Math.max(...color))).toBe(channel);
  }
});

test("a second tab shows the first's pending values, and its own edit leaves them alone", async ({
  studio,
  context,
}) => {
  await studio.start(FILM);
  await studio.enter("adjust r 502");
  const second = new Studio(await context.newPage());
  await second.open();
  await expect(second.status).toContainText("another tab");
  await studio.enter("adjust r 503");
  await expect.poll(() => second.printed("print r")).toBe("503");
  await second.enter("adjust r 7");
  await second.enter("disc 9");
  await second.saved();
  await studio.open();
  expect(await studio.printed("print r")).toBe("503");
});
