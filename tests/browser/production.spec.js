// Videos are read back with ffmpeg.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { decode, expect, litPixels, test, wav } from "./studio.js";

function tool(program, bytes, before, after = "") {
  const file = test.info().outputPath("download");
  writeFileSync(file, bytes);
  return execFileSync(program, ["-v", "error", ...before.split(" "), file, ...after.split(" ").filter(Boolean)], {
    maxBuffer: 1 << 28,
  });
}

const probe = (bytes, entries) =>
  String(tool("ffprobe", bytes, `-select_streams v -count_frames -show_entries ${entries} -of csv=p=0`)).trim();

async function exported(studio, choices) {
  await studio.button("Export").click();
  for (const [name, label] of Object.entries(choices))
    await studio.page.getByRole("combobox", { name, exact: true }).selectOption(label);
  const bytes = await studio.download("Download");
  await studio.button("Close").click();
  return bytes;
}

test("one click gives the first film as a video that plays", async ({ studio }) => {
  test.slow();
  await studio.open();
  expect(probe(await studio.download("Download video"), "stream=width,height,r_frame_rate,nb_read_frames")).toBe(
    "1920,1080,24/1,240",
  );
});

test("video keeps its colours, its rate, and an odd size within a pixel", async ({ studio }) => {
  const colors = ["ff0000", "00bdf2", "808080", "000000", "ffffff"];
  const patches = colors.map((color, at) => `push\ncolor #${color}\ntranslate ${(at - 2) * 360} 0 0\ndisc 170\npop`);
  await studio.start(`size 1067 601\nfps 30000/1001\nshot one 10\n${patches.join("\n")}`);
  for (const Format of ["MP4 video", "WebM video"]) {
    const video = await exported(studio, { Format });
    expect(probe(video, "stream=width,height,color_range,color_space,r_frame_rate")).toBe(
      "1068,602,tv,bt709,30000/1001",
    );
    const pixels = tool(
      "ffmpeg",
      video,
      "-i",
      "-frames:v 1 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -",
    );
    const errors = colors.flatMap((color, at) =>
      [...Buffer.from(color, "hex")].map((level, part) =>
        Math.abs(level - pixels[3 * (300 * 1068 + 133 + 200 * at) + part]),
      ),
    );
    expect(Math.max(...errors)).toBeLessThanOrEqual(3);
  }
});

test("GIFs, stills and contact sheets come as they are asked for", async ({ studio }) => {
  await studio.start("size 160 90\nfps 60\nshot one 60\ncolor tomato\ndisc (+ 100 frame)");
  const gif = await exported(studio, { Format: "GIF" });
  expect(probe(gif, "packet=duration").split("\n")).toEqual(Array(50).fill("2"));
  const centre = tool("ffmpeg", gif, "-i", "-f rawvideo -pix_fmt rgb24 -").subarray(3 * (45 * 160 + 80));
  [255, 99, 71].forEach((level, part) => expect(Math.abs(centre[part] - level)).toBeLessThanOrEqual(3));
  expect(decode(await exported(studio, { Format: "Contact sheet" })).width).toBe(4 * 168 + 8);
  const still = await exported(studio, {
    Format: "This frame as a PNG",
    Size: "Square",
    Depth: "16 bits",
    Alpha: "Always",
  });
  expect(probe(still, "stream=width,height,pix_fmt")).toBe("1080,1080,rgba64be");
});

test("sound shows on the timeline, plays in step, and stays with its picture when frames are reused", async ({
  studio,
  page,
}) => {
  const film = (second) =>
    `size 64 64\nuse click.wav as click\nshot dark ${24 * second}\nshot flash ${720 - 24 * second}\nsound click skip 1\nopacity (if (= frame 0) 1 0)\ndisc 900`;
  const wav = execFileSync(
    "ffmpeg",
    "-v error -f lavfi -i aevalsrc=0.5*between(t\\,1\\,1.02)*sin(6000*t):d=1.5 -f wav -".split(" "),
  );
  await page.addInitScript(() => {
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when, ...rest) {
      globalThis.wait ??= when - this.context.currentTime + this.context.outputLatency;
      start.call(this, when, ...rest);
    };
  });
  await studio.open();
  await studio.openFile("Click.flyby", zipSync({ "film.fly": Buffer.from(film(29)), "click.wav": wav }));
  const waveform = () =>
    page.getByRole("img", { name: "Waveform" }).evaluate((canvas) => canvas.toDataURL().split(",")[1]);
  await expect.poll(async () => litPixels(decode(Buffer.from(await waveform(), "base64")))).toBeGreaterThan(15);
  await studio.enter("frame 648");
  await studio.button("Play").click();
  await expect.poll(() => page.evaluate(() => globalThis.wait)).toBeCloseTo(2, 0);

  for (const [second, Format] of [
    [29, "MP4 video"],
    [28, "WebM video"],
  ]) {
    await studio.write(film(second), 720);
    await expect(studio.button("shot dark")).toContainText(`${second} s`);
    const video = await exported(studio, { Format });
    const flash =
      tool("ffmpeg", video, "-i", "-vsync 0 -f rawvideo -pix_fmt gray -").findIndex((level) => level > 128) >> 12;
    const click =
      tool("ffmpeg", video, "-i", "-af pan=mono|c0=FR -ar 24000 -f u8 -").findIndex((level) => level > 170) / 1000;
    expect(flash).toBe(24 * second);
    expect(Math.abs(click - flash)).toBeLessThan(1);
  }
  await expect(studio.log).toContainText("720 frames, 0 of them");
});

test("a download that is cut short by a reload goes on to the same file", async ({ studio, page }) => {
  await studio.start("size 960 540\nshot one 200\ncamera 0 0 4\nrotate frame y\ntexture checker\nsphere");
  await studio.button("Download frames").click();
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /\d\d/);
  const [download] = await Promise.all([page.waitForEvent("download"), page.reload()]);
  const resumed = await (await download.createReadStream()).toArray();
  await expect(studio.log).toContainText(/200 frames, (1[0-8]\d|190|\d\d?) of them/);
  await studio.enter("size 96 54");
  await studio.frames();
  await studio.enter("size 960 540");
  expect((await studio.download("Download frames")).equals(Buffer.concat(resumed))).toBe(true);
  await expect(studio.log.getByText("200 frames, 200 of them")).toHaveCount(2);
});

test("an MP4 has AAC where the browser has no encoder and no file to write to, and a keyed volume is followed", async ({
  studio,
  page,
}) => {
  await page.addInitScript(() => {
    delete FileSystemFileHandle.prototype.createWritable;
    delete globalThis.AudioEncoder;
  });
  await studio.open();
  // It is long enough to be decoded in stretches, and the film crosses from one to the next.
  const script = "size 64 64\nuse a.wav as a\nshot one 97\nkey v 0 0\nkey v 96 1 linear\nsound a skip 8 volume v";
  const tone = wav("aevalsrc=0.8*sin(2*PI*300*t)|0.8*sin(2*PI*300*t):s=44100", 100);
  await studio.openFile("Tone.flyby", zipSync({ "film.fly": Buffer.from(script), "a.wav": tone }, { level: 0 }));
  await expect(studio.slider).toHaveAttribute("max", "96");
  const video = await studio.download("Download video");
  expect(String(tool("ffprobe", video, "-select_streams a -show_entries stream=codec_name -of csv=p=0")).trim()).toBe(
    "aac",
  );
  const bytes = tool("ffmpeg", video, "-i", "-af pan=mono|c0=FL -ar 48000 -f f32le -");
  const samples = new Float32Array(Uint8Array.from(bytes).buffer);
  const peak = (second) => Math.max(...samples.subarray(48_000 * second, 48_000 * second + 400));
  for (const second of [1, 2, 3]) expect(peak(second)).toBeCloseTo(0.2 * second, 1);
  // A click would be a step that a tone of this pitch never makes.
  expect(samples.subarray(0, 180_000).every((sample, at) => Math.abs(sample - (samples[at - 1] ?? 0)) < 0.04)).toBe(
    true,
  );
});

test("over plain http, a video download names the cause", async ({ studio, page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(globalThis, "isSecureContext", { value: false });
    delete globalThis.VideoEncoder;
  });
  await studio.start("size 64 64\ndisc 99");
  await studio.button("Download video").click();
  await expect(studio.log.locator(".error")).toContainText("HTTPS or localhost");
});

test("a frame of very many samples opens, shows its progress, and stops when asked", async ({ studio, page }) => {
  const lights = "repeat i 1 16\nlight point (sin i) 3 (cos i) size 0.5 intensity 0.2\nend";
  const spheres = "opacity 0.4\nrepeat i 1 32\npush\ntranslate 0 0 (* i -0.2)\nsphere\npop\nend";
  await studio.start(`size 320 180\nsamples 1024\ncamera 0 0 4\n${lights}\n${spheres}\n`);
  await expect(page.getByText(/Sample \d+ of 1024/)).toBeVisible();
  await studio.button("Download frames").click();
  await expect(page.getByText(/the next is \d+% done/)).toBeVisible();
  await studio.button("Cancel").click();
  await expect(studio.log).toContainText("cancelled");
  expect(await studio.printed("print 7")).toBe("7");
});

test("a reader that traps on a file gives an error at its line, and the next file is read", async ({
  studio,
  page,
}) => {
  const icon = (note) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/><!--${note}--></svg>`;
  await studio.start("size 64 64\n");
  const worker = page.workers().find((worker) => worker.url().includes("project"));
  await worker.evaluate(() => {
    globalThis.flybyReadArt = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await studio.addFiles({ "odd.svg": icon("odd") });
  await expect(studio.log.locator(".error")).toContainText(/odd.svg.*its reader failed/);
  await studio.addFiles({ "plain.svg": icon("plain") });
  await expect(studio.editor).toContainText("draw plain");
});

test("the tutorial's film is typed in, and downloads", async ({ studio }) => {
  test.slow();
  await studio.open();
  await studio.button("Films").click();
  await studio.button("New film").click();
  await studio.page.getByRole("button", { name: /^Empty/ }).click();
  await expect(studio.slider).toHaveAttribute("max", "95");
  const parts = readFileSync("docs/tutorial.md", "utf8").split("```");
  for (const block of parts.filter((part, at) => at % 2 && part.startsWith("\n"))) await studio.enter(block.trim());
  await studio.enter("size 640 360");
  await expect(studio.log.locator(".error")).toHaveCount(0);
  expect(probe(await studio.download("Download video"), "stream=width,height,nb_read_frames")).toBe("640,360,240");
});
