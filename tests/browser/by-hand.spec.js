// Making a film with the pointer: adding, selecting, handles, the inspector and the timeline of things.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "./hand.js";
import { decode, difference, renderNatively, wav } from "./studio.js";

const FIRST_FILM = `size 1280 720
fps 24
use "photo.jpg" as photo
use "tune.wav" as tune
sound tune

shot one 4s
  time 2017-06-15T12:00
  view at saturn
  fov 11.7
  space

  layer
  text "Saturn" at 0 380 size 110 bold shadow black as title
  key title.x 0 0
  key title.x 3s -600
  key title.y 0 380
  key title.y 3s 380

shot two 4s
  dissolve 1s
  draw photo fit
  text "Our home" at 0 -440 size 46 box #000000b0 as caption
`;

test("a first film of two shots is made and downloaded with only its words typed", async ({
  studio,
  hand,
  page,
}, info) => {
  test.slow();
  await page.clock.setFixedTime("2017-06-15");
  await studio.open();
  await hand.startFrom("Empty");
  await page.getByRole("tab", { name: "Film" }).click();
  await page.getByRole("combobox", { name: "Shape" }).selectOption("Wide, 720p");
  await hand.choose("Add", "Planet…");
  await studio.button("Add it").click();
  await expect(hand.selection).toHaveText("Selected: Saturn");

  await hand.add("“Title”", "Title");
  await page.mouse.dblclick(...(await hand.at(0, 380)));
  await expect(hand.words).toBeFocused();
  await page.keyboard.type("Saturn\n");
  await expect(hand.selection).toHaveText("Selected: “Saturn”");
  await studio.button("Key Position").click();
  await expect(studio.button("Key Position")).toHaveAttribute("aria-pressed", "true");
  await hand.goTo(72);
  await hand.drag([0, 380], [-600, 380]);
  await expect(studio.editor).toContainText("key title.x 3s");

  await studio.button("Add a shot").click();
  await expect(studio.slider).toHaveValue("96");
  await hand.addFile("photo", "Picture…", "docs/samples/photo.jpg");
  await hand.add("“A caption”", "Caption");
  await page.keyboard.type("Our home\n");
  await expect(hand.selection).toHaveText("Selected: “Our home”");
  await studio.drag(page.getByTitle("Drag for a dissolve"), 24 * (await studio.frameWidth()));
  await expect(studio.editor).toContainText("dissolve");
  await hand.goTo(0);
  await hand.addFile("tune.wav", "Sound…", { name: "tune.wav", mimeType: "audio/wav", buffer: wav("sine=440", 6) });
  await studio.expectScript(FIRST_FILM);

  const video = info.outputPath("film.mp4");
  writeFileSync(video, await studio.download("Download video"));
  const facts = [
    "-v",
    "error",
    "-count_frames",
    "-show_entries",
    "stream=codec_type,height,nb_read_frames",
    "-of",
    "json",
    video,
  ];
  const { streams } = JSON.parse(execFileSync("ffprobe", facts));
  expect(streams).toMatchObject([{ codec_type: "video", height: 720, nb_read_frames: "192" }, { codec_type: "audio" }]);
  const still = (frame) =>
    decode(
      execFileSync("ffmpeg", [
        "-v",
        "error",
        "-i",
        video,
        "-vf",
        `select=eq(n\\,${frame}),scale=128:72`,
        "-frames:v",
        "1",
        "-c:v",
        "png",
        "-f",
        "image2",
        "-",
      ]),
    );
  const brightest = ({ data }, left, top, right, bottom) =>
    Math.max(
      ...data.filter(
        (_, at) =>
          at % 4 === 2 && (at >> 2) % 128 >= left && (at >> 2) % 128 < right && at >> 9 >= top && at >> 9 < bottom,
      ),
    );
  // The title ends 600 units left of the middle and 380 above it, where there was only sky.
  expect(brightest(still(0), 16, 8, 32, 13)).toBeLessThan(90);
  expect(brightest(still(80), 16, 8, 32, 13)).toBeGreaterThan(150);
  expect(difference(still(80), still(191))).toBeGreaterThan(100);
});

test("everything in the Add menu lands at the playhead, selected and in the picture", async ({
  studio,
  hand,
  page,
}) => {
  await studio.start("size 320 180\n\nshot one 4s\n");
  await hand.goTo(48);
  const empty = await studio.picture(48);
  const entries = [
    ["Title"],
    ["Caption"],
    ["Formula"],
    ["Shape", "Star"],
    ["Arrow"],
    ["Graph", "Of a formula"],
    ["Sky…"],
    ["Molecule", "DNA"],
    ["Molecule", "Water"],
    ["Model", "Cone"],
    ["Model", "Solid letters"],
  ];
  for (const items of entries) {
    await hand.choose("Add", ...items);
    if (items[0] === "Sky…") await studio.button("Add it").click();
    await expect(hand.selection, items.join()).toContainText("Selected");
    await expect(hand.litLines.first()).toBeVisible();
    await expect.poll(async () => difference(await studio.picture(48), empty), items.join()).toBeGreaterThan(40);
    await page.keyboard.press("ControlOrMeta+z");
    await studio.expectScript("size 320 180\n\nshot one 4s\n");
    await expect.poll(async () => difference(await studio.picture(48), empty)).toBe(0);
  }
});

const SHAPES = `shot one 6s
  rectangle -500 0 300 200 fill teal as plank
  circle 300 200 100 fill gold as ball
  text "Hello" at 200 -300 size 100 as hello
`;

test("handles move, turn and resize, with guides, and each gesture is one step", async ({ studio, hand, page }) => {
  await studio.start(SHAPES);
  const guides = page.locator(".guide");
  await hand.step(
    () => hand.drag([300, 200], [6, 200], () => expect(guides.first()).toBeAttached()),
    "circle 0 200 100",
  );
  await hand.click(-500, 0);
  await expect(hand.litLines).toHaveText([/rectangle/]);
  const grip = async (name) => {
    const { x, y, width, height } = await studio.button(name).boundingBox();
    return [x + width / 2, y + height / 2];
  };
  const unit = (await studio.canvas.boundingBox()).height / 1080;
  await hand.step(() => studio.drag(studio.button("Change the width"), 150 * unit), /rectangle -500 0 (59\d|60\d) 200/);
  await hand.step(async () => hand.slide(await grip("Turn"), await hand.at(-800, 3)), "turn 90");

  const before = await studio.script();
  await hand.drag([0, 200], [400, 300], async () => {
    await expect.poll(() => studio.color(0.5 + 400 / 1920, 0.5 - 300 / 1080)).toEqual([255, 215, 0]);
    await page.keyboard.press("Escape");
  });
  await expect.poll(() => studio.color(0.5, 0.5 - 200 / 1080)).toEqual([255, 215, 0]);
  expect(await studio.script()).toBe(before);
});

test("several things are aligned, grouped, duplicated, ordered and deleted", async ({ studio, hand, page }) => {
  await studio.start(SHAPES);
  await hand.drag([-800, 450], [500, -150]);
  await expect(hand.selection).toHaveText("Selected: plank, ball");
  await hand.step(() => hand.choose("Align", "Top"), "rectangle -500 200");
  await hand.step(() => hand.choose("Order", "Bring to the front"), /hello\s+rectangle/);
  await hand.step(() => studio.button("Group").click(), /group group-1\s+rectangle/);
  await hand.click(300, 200);
  await expect(hand.selection).toHaveText("Selected: group-1");
  await hand.step(() => page.keyboard.press("ControlOrMeta+d"), "group group-2");
  await hand.click(200, -300);
  await expect(hand.selection).toHaveText("Selected: “Hello”");
  await hand.step(() => page.keyboard.press("Delete"), /6s\s+group/);
  await page.locator(".cm-line", { hasText: "circle" }).first().click();
  await expect(hand.selection).toHaveText("Selected: ball");
});

test("the inspector changes and keys a thing, and a command's declaration gives its form", async ({
  studio,
  hand,
  page,
}) => {
  await studio.start(`${SHAPES}  sector 600 -200 150 30 330 fill red\n`);
  await studio.button("thing “Hello”").click();
  await hand.step(() => page.getByLabel("Colour", { exact: true }).fill("#ff6347"), "color #ff6347");
  await hand.step(() => page.getByRole("combobox", { name: "Font" }).selectOption("serif"), "font serif");
  await hand.step(() => studio.button("Key Size").click(), "key hello.size 0 100");
  await hand.goTo(48);
  const size = page.getByRole("textbox", { name: "Size", exact: true });
  await hand.step(() => size.fill("200").then(() => size.press("Enter")), "key hello.size 2s 200");
  await hand.goTo(0);
  await expect(size).toHaveValue("100");
  await size.fill("large");
  await size.press("Enter");
  await expect(size).toHaveAttribute("aria-invalid", "true");
  await expect(hand.notice).toContainText("large");
  await size.press("Escape");

  await hand.click(520, -200);
  await expect(page.getByRole("group", { name: "Sector" }).getByRole("textbox", { name: "Radius" })).toHaveValue("150");
});

test("a bar's ends are a thing's entrance and exit, and a thing can be hidden and locked", async ({
  studio,
  hand,
  page,
}) => {
  await studio.start(SHAPES);
  const second = 24 * (await studio.frameWidth());
  await hand.step(() => studio.drag(studio.button("Start of ball"), 3 * second + 2), "appear ball at 3s");
  await hand.step(() => studio.drag(studio.button("End of ball"), -second), "vanish ball at 4.5s");
  await hand.step(() => studio.drag(studio.button("bar ball"), -2 * second), /appear ball at 1s\s+vanish ball at 2.5s/);
  await hand.step(() => studio.button("Hide plank").click(), "hidden");
  await hand.goTo(0);
  await expect.poll(() => studio.color(0.5 - 500 / 1920, 0.5)).toEqual([0, 0, 0]);
  await hand.step(() => studio.button("Lock “Hello”").click(), "locked");
  const locked = await studio.script();
  await hand.drag([200, -300], [500, -300]);
  await expect(hand.selection).toHaveText("");
  expect(await studio.script()).toBe(locked);

  await expect(page.locator(".ruler")).toContainText("2 s");
  await page.getByRole("combobox", { name: "The ruler counts" }).selectOption("Frames");
  await expect(page.locator(".ruler")).not.toContainText("2 s");
});

test("what a loop made says why it stays, and offers its line", async ({ studio, hand, page }) => {
  const script = "shot one 2s\n  repeat i 1 3\n    disc 100 at (* i 250) 0\n  end\n";
  await studio.start(script);
  await hand.drag([250, 0], [250, 300]);
  await expect(hand.notice).toContainText("A loop made this");
  await hand.notice.getByRole("button", { name: /line/i }).click();
  await expect(studio.editor).toBeFocused();
  expect(await page.evaluate(() => getSelection().anchorNode.parentElement.closest(".cm-line").textContent)).toContain(
    "disc",
  );
  expect(await studio.script()).toBe(script);
});

test("a drag on a title never steers the camera, and the Camera tool never moves the title", async ({
  studio,
  hand,
}) => {
  await studio.start('shot one 2s\n  orbit distance 5\n  box 1\n  layer\n  text "Hello" at 0 400 size 100\n');
  await hand.step(() => hand.drag([0, 400], [300, 400]), 'text "Hello" at 300 400');
  await expect(studio.editor).not.toContainText("azimuth");
  await studio.button("Camera").click();
  await hand.drag([300, 400], [600, 400]);
  await expect(studio.editor).toContainText("azimuth");
  await expect(studio.editor).toContainText('text "Hello" at 300 400');
});

test("a template's words and subject are replaced in place", async ({ studio, hand, page }) => {
  await studio.open();
  await hand.startFrom("Fly-by");
  await studio.picture(84);
  await hand.click(0, 0);
  await hand.step(() => page.getByRole("combobox", { name: "Looks at" }).selectOption("mars"), "view at mars");
  await expect(hand.selection).toHaveText("Selected: Mars");
  await page.mouse.dblclick(...(await hand.at(0, 420)));
  await expect(hand.words).toBeFocused();
  await hand.step(() => page.keyboard.type('Mars; "red" (\\)\n'), 'text "Mars; \\"red\\" (\\\\)"');
});

test("a title that is dragged over a planet has the pixels of a frame rendered whole", async ({
  studio,
  hand,
  page,
}) => {
  const film = (y) =>
    `size 480 270\nshot one 2\n  show saturn on 2017-06-15\n  layer\n  text "Hi" at 0 ${y} size 200\n`;
  const [expected] = Object.values(renderNatively(film(0), "film.fly", "--frames", "0")).map(decode);
  await studio.start(film(380));
  await hand.drag([0, 380], [0, 100], async () => {
    for (const y of [60, 30, 0]) {
      const before = await studio.picture(0);
      await page.mouse.move(...(await hand.at(0, y)));
      await expect.poll(async () => difference(await studio.picture(0), before)).toBeGreaterThan(0);
    }
    await expect.poll(async () => difference(await studio.picture(0), expected)).toBeLessThanOrEqual(1);
  });
  await studio.expectScript(film(0));
});

test("a value that is typed and left for the ruler is keyed where it was typed", async ({ studio, hand, page }) => {
  await studio.start('shot one 4s\n  text "Hi" as title\n  key title.size 0 110\n');
  await studio.button("thing “Hi”").click();
  await hand.goTo(48);
  await page.getByRole("textbox", { name: "Size", exact: true }).fill("200");
  await hand.step(() => hand.goTo(0), "key title.size 0 110\n  key title.size 2s 200");
});

test("a graph's formula is typed and shown as at school", async ({ studio, hand, page }) => {
  await studio.start("shot one 2\n  axes x 1 5 as graph\n  plot (sin x)\n");
  await studio.button("thing graph").click();
  const field = page.getByRole("textbox", { name: "Formula" });
  await expect(field).toHaveValue("sin(x)");
  for (const [typed, written, shown] of [
    ["y = x² − 2x", "(- (expt x 2) (* 2 x))", "x^2 - 2x"],
    ["sin^2 x", "(expt (sin x) 2)", "sin(x)^2"],
    ["1/(2x) + |x - 3|", "(+ (/ 1 (* 2 x)) (abs (- x 3)))", "1 / (2x) + abs(x - 3)"],
    ["-x^2 log x", "(* (- (expt x 2)) (log x 10))", "-x^2 * log(x)"],
    ["(+ x 1 2)", "(+ x 1 2)", "(+ x 1 2)"],
  ]) {
    await hand.step(() => field.fill(typed).then(() => field.press("Enter")), `plot ${written}`);
    await expect(field).toHaveValue(shown);
  }
});

test("a title under a handle is still edited, and is pasted into a shot that dissolves in", async ({
  studio,
  hand,
  page,
}) => {
  await studio.start(
    'shot one 2s\n  rectangle 0 0 400 400 fill teal\n  text "Hi" at 0 275 size 100\nshot two 2s\n  dissolve 1s\n',
  );
  await hand.click(0, 0);
  await studio.button("Turn").dblclick();
  await expect(hand.words).toBeFocused();
  await hand.step(() => page.keyboard.type("Ho\n"), 'text "Ho"');
  await page.keyboard.press("ControlOrMeta+c");
  await studio.button("shot two").click();
  await expect(studio.slider).toHaveValue("72");
  await hand.step(() => page.keyboard.press("ControlOrMeta+v"), /dissolve 1s\s+text "Ho"/);
});

test("a name with spaces becomes one word, and the pen is dark on a light ground", async ({ studio, hand, page }) => {
  await studio.start("background ivory\nshot one 2s\n");
  await page.getByRole("tab", { name: "Shot" }).click();
  const name = page.getByRole("textbox", { name: "Name", exact: true });
  await hand.step(() => name.fill("Why it curves?").then(() => name.press("Enter")), /shot why-it-curves 2s/i);
  await studio.picture(0);
  await studio.button("Draw").click();
  await expect(studio.button("Pen")).toBeVisible();
  await hand.drag([-300, 0], [300, 0]);
  await expect.poll(async () => (await studio.color(0.5, 0.5))[1]).toBeLessThan(100);
});
