// SVG files against Chromium's pictures of them, and flat art in the studio.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { zipSync } from "fflate";
import { decode, difference, expect, renderNatively, test } from "./studio.js";

const SIDE = 800;
const ROCKET = "assets/films/launch/rocket.svg";

/** Gives a file the bundled font that Flyby draws these families in. */
function withFonts(file) {
  const face = (family, weight, name) =>
    `@font-face { font-family: "${family}"; font-weight: ${weight};
       src: url(data:font/woff2;base64,${readFileSync(`assets/fonts/Arimo-${name}.woff2`, "base64")}) }`;
  const faces = ["Arial", "Helvetica", "Trebuchet MS"].map((own) => face(own, 400, "Regular") + face(own, 700, "Bold"));
  const style = `<style>${faces.join("")} * { text-rendering: geometricPrecision }</style>`;
  return file.replaceAll(/(px |")sans-serif/g, "$1Arial").replace(/<\/svg>\s*$/, `${style}</svg>`);
}

/** The pixels that are more than 16 levels outside the range of those around them in the other picture. */
function strays(picture, other) {
  const { width, height } = picture;
  let count = 0;
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const isStray = (channel) => {
        const at = 4 * (y * width + x) + channel;
        if (Math.abs(picture.data[at] - other.data[at]) <= 16) return false;
        const around = [-width, 0, width].flatMap((row) => [-1, 0, 1].map((step) => other.data[at + 4 * (row + step)]));
        const [least, most] = [Math.min(...around), Math.max(...around)];
        // Two renderers shade an edge differently.
        const slack = most - least > 16 ? 64 : 16;
        return picture.data[at] < least - slack || picture.data[at] > most + slack;
      };
      count += [0, 1, 2].some(isStray);
    }
  }
  return count;
}

async function expectAsInChromium(page, name) {
  const file = readFileSync(name, "utf8");
  const sides = JSON.parse(execFileSync("target/debug/flyby", ["info", name, "--json"])).page;
  await page.setViewportSize({ width: SIDE, height: SIDE });
  const address = `data:image/svg+xml;base64,${Buffer.from(withFonts(file)).toString("base64")}`;
  await page.setContent(`<body style="margin: 0; overflow: hidden"><img src="${address}">`);
  const scale = SIDE / Math.max(...sides);
  const [width, height] = sides.map((side) => side * scale);
  await page.locator("img").evaluate(async (image, style) => {
    await image.decode();
    image.style = style;
  }, `position: absolute; width: ${width}px; height: ${height}px`);
  const theirs = decode(await page.screenshot());
  const [right, up] = [(width - SIDE) / 2, (SIDE - height) / 2].map((pixels) => (pixels * 1080) / SIDE);
  const script = `size ${SIDE} ${SIDE}\nbackground white\ncolor black\nuse a.svg as a height ${(height * 1080) / SIDE}
    translate ${right} ${up} 0\ndraw a`;
  const project = zipSync({ "film.fly": Buffer.from(script), "a.svg": Buffer.from(file) });
  const ours = decode(renderNatively(project, "film.flyby")["frame00000.png"]);
  const inked = theirs.data.filter((level, index) => index % 4 === 2 && level < 250).length;
  const count = Math.max(strays(ours, theirs), strays(theirs, ours));
  expect(inked).toBeGreaterThan(1000);
  expect.soft(count, name).toBeLessThanOrEqual(inked / 500);
}

test("the example's rocket is drawn as Chromium draws it", ({ page }) => expectAsInChromium(page, ROCKET));

test("the sample files are drawn as Chromium draws them", async ({ page }) => {
  test.skip(!existsSync("../shared/samples/svg"), "../shared/samples/svg is absent");
  const cases = readdirSync("../shared/cases").filter((name) => name.startsWith("svg-") && !name.includes("nested"));
  for (const folder of ["samples/svg", ...cases.map((name) => `cases/${name}`)]) {
    for (const name of readdirSync(`../shared/${folder}`).filter((file) => file.endsWith(".svg"))) {
      await expectAsInChromium(page, `../shared/${folder}/${name}`);
    }
  }
});

test("a dropped SVG appears, its parts are keyed, and its frames are the command line's", async ({ studio }) => {
  await studio.start("size 640 360\nshot one 2\n");
  await studio.addFiles({ "rocket.svg": readFileSync(ROCKET) });
  await expect(studio.editor).toContainText("draw rocket fit");
  await studio.write((await studio.script()).replace("draw rocket fit", "draw rocket fit as r\nshot two 1"), 3);
  await studio.enter("frame 0");
  await studio.enter("key r.booster.turn 0 0");
  await studio.enter("key r.booster.turn 1 40");
  const frames = await studio.frames();
  const native = renderNatively(await studio.download("Save a .flyby file"), "film.flyby");
  expect(difference(decode(native["frame00000.png"]), decode(native["frame00001.png"]))).toBeGreaterThan(200);
  for (const name in native) expect(difference(decode(frames[name]), decode(native[name]))).toBeLessThanOrEqual(1);
});

test("a line with a flag in its middle is typed at full speed", async ({ studio, page }) => {
  await studio.start("size 64 64\n");
  await studio.enter("background navy");
  await page.keyboard.type('text "Hi" bold italic size 90\n');
  await expect(studio.editor).toContainText('text "Hi" bold italic size 90');
});

test("a HEIC photograph is told how to convert, and the film is as it was", async ({ studio, page }) => {
  await studio.start("size 64 64\n");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), studio.button("Add files").click()]);
  const buffer = Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic");
  await chooser.setFiles({ name: "IMG_0001.HEIC", mimeType: "image/heic", buffer });
  await expect(studio.log.locator(".error")).toContainText("convert it to JPEG");
  await studio.expectScript("size 64 64\n");
});
