// Cues, inserted time, tables, subtitles and versions in the studio, and the player's sound and controls.
import { readFileSync } from "node:fs";
import { zipSync } from "fflate";
import { plainServer } from "./plain-server.js";
import { decode, difference, expect, litPixels, renderNatively, test, wav } from "./studio.js";

const cued = (cue, length = "4s") =>
  `size 320 180\nshot one ${length}\n  cue go ${cue}\n  dot 0 0 200 as ball\n  appear ball at go over 0\n`;
const srt = (words) => `1\n00:00:00,000 --> 00:00:01,500\n${words}\n`;

test("a dragged cue takes what hangs on it, and stays in seconds", async ({ studio }) => {
  await studio.start(cued("1s"));
  await studio.enter("frame 30");
  expect(litPixels(await studio.picture(30))).toBeGreaterThan(3000);
  await studio.drag(studio.button("cue go"), 36 * (await studio.frameWidth()));
  await studio.expectScript(cued("2.5s"));
  await expect.poll(async () => litPixels(await studio.picture(30))).toBe(0);
  await studio.button("cue go").press("Alt+ArrowLeft");
  await expect.poll(() => studio.printed("print go")).toBe("59");
  await studio.button("Add a cue").dblclick();
  await expect(studio.button("cue cue-1")).toBeVisible();
  await expect(studio.button("cue cue-2")).toHaveCount(0);
});

test("a second goes in at the playhead, and comes out again", async ({ studio }) => {
  await studio.start(cued("2s"));
  await studio.enter("frame 24");
  await studio.button("Insert a second").click();
  await studio.expectScript(cued("3s", "5s"));
  await studio.button("Remove a second").click();
  await studio.expectScript(cued("2s"));
  await studio.enter("undo");
  await studio.expectScript(cued("3s", "5s"));
});

test("a dropped table becomes a chart, and dropped subtitles show", async ({ studio }) => {
  await studio.start("size 320 180\nshot one 2s\n");
  await studio.addFiles({ "2024 rain.csv": "\ufeffCity;Rain\r\n<b>Oslo</b>;76,5\r\nRome;80\r\n" });
  await expect(studio.editor).toContainText("bars");
  await expect.poll(async () => litPixels(await studio.picture(0))).toBeGreaterThan(10_000);
  const chart = await studio.picture(0);
  await studio.addFiles({ "talk.srt": srt("Hello there") });
  await expect(studio.editor).toContainText("subtitles");
  await expect.poll(async () => difference(await studio.picture(0), chart)).toBeGreaterThan(100);
});

test("Export makes another version, with its subtitles beside it, as the command line does", async ({
  studio,
  page,
}) => {
  const script = [
    "size 320 180",
    'set language "en"',
    "shot one 2s",
    '  text (if (= language "fr") "Bonjour" "Hello") size 200',
    'subtitles (join "talk." language ".srt")',
  ].join("\n");
  const files = { "film.fly": script, "talk.en.srt": srt("Yes"), "talk.fr.srt": srt("Oui") };
  const packed = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  await studio.open();
  await studio.openFile("Talk.flyby", packed);
  await expect(studio.slider).toHaveAttribute("max", "47");
  const saved = new Map();
  page.on("download", async (file) => saved.set(file.suggestedFilename(), readFileSync(await file.path())));
  await studio.button("Export").click();
  await page.getByRole("combobox", { name: "Format", exact: true }).selectOption("This frame as a PNG");
  await page.getByRole("combobox", { name: "Subtitles" }).selectOption("In a file beside it");
  await page.getByRole("textbox", { name: "language", exact: true }).fill("fr");
  await studio.button("Download").click();
  await expect.poll(() => saved.size).toBe(2);
  const ending = (end) => [...saved].find(([name]) => name.endsWith(end))[1];
  expect(String(ending(".srt"))).toContain("Oui");
  const options = ["--frames", "0", "--set", "language=fr", "--subtitles", "none"];
  const [native] = Object.values(renderNatively(packed, "film.flyby", ...options));
  expect(difference(decode(ending(".png")), decode(native))).toBeLessThanOrEqual(1);
  await studio.button("Close").click();
  await studio.expectScript(script);
});

test("the player plays sound, and has a transport and the film's own controls", async ({ page }) => {
  const { origin, stop } = await plainServer();
  await page.addInitScript(() => {
    const start = AudioBufferSourceNode.prototype.start;
    globalThis.peaks = [];
    AudioBufferSourceNode.prototype.start = function (...given) {
      globalThis.peaks.push(this.buffer.getChannelData(0).reduce((most, level) => Math.max(most, level), 0));
      start.apply(this, given);
    };
  });
  await page.goto(`${origin}/lesson.html`);
  const script =
    'use a.wav as a\nset r 20\npanel "Disc"\n  slider r 20 500 label "<i>Size"\nend\nshot one 60s\nsound a\ndisc r';
  const tone = wav("aevalsrc=0.5*sin(2*PI*300*t):s=8000", 10);
  await page.evaluate(
    async (bytes) => {
      const { createPlayer } = await import("/class/flyby/player.js");
      const options = { controls: true, autoplay: false };
      globalThis.player = await createPlayer(document.querySelector("canvas"), new Uint8Array(bytes), options);
    },
    [...zipSync({ "film.fly": Buffer.from(script), "a.wav": tone })],
  );
  const button = (name) => page.getByRole("button", { name, exact: true });
  await button("Play").click();
  await expect.poll(() => page.evaluate(() => Math.max(...globalThis.peaks))).toBeCloseTo(0.5, 1);
  await button("Mute").click();
  await button("Pause").click();
  await page.getByRole("slider", { name: "Position" }).fill("720");
  await expect(page.locator("time")).toHaveText("0:30 / 1:00");
  await page.getByRole("slider", { name: "<i>Size" }).fill("500");
  await expect.poll(() => page.evaluate(() => globalThis.player.command("print r frame"))).toBe("500 720\n");
  expect(await page.evaluate(() => [globalThis.player.muted, globalThis.player.playing])).toEqual([true, false]);
  await page.evaluate(() => globalThis.player.close());
  await expect(button("Play")).toHaveCount(0);
  stop();
});
