import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "../server.js";
import { expect } from "../studio.js";

function startBlender(script, words, environment) {
  const python = process.env.BLENDER_PYTHON;
  const options = python ? [] : ["--background", "--factory-startup", "--python-exit-code", "1", "--python"];
  // Blender takes its library from the first python3 on the PATH.
  const env = { ...environment, PATH: `/usr/bin:${process.env.PATH}` };
  return spawn(python ?? "blender", [...options, script, "--", ...words], { env, stdio: ["pipe", "pipe", "inherit"] });
}

function centroid({ data, width }) {
  let sum = 0;
  let x = 0;
  let y = 0;
  for (let at = 0; at < data.length / 4; at++) {
    const level = data[4 * at + 1];
    sum = sum + level;
    x = x + level * ((at % width) + 0.5);
    y = y + level * (Math.floor(at / width) + 0.5);
  }
  return [x / sum, y / sum];
}

test("an object is within a pixel of where Blender projects it, as the artist moves things", async ({
  server,
  studio,
  page,
}) => {
  await page.setViewportSize({ width: 1500, height: 900 });
  const blender = startBlender("python/tests/in_blender.py", [server.folder], server.environment);
  let seen = 0;
  try {
    for await (const line of createInterface(blender.stdout)) {
      if (!line.startsWith("seen ")) continue;
      if (seen++ === 0) {
        await server.open();
        await studio.enter("frame 0");
      }
      const [x, y] = JSON.parse(line.slice(5));
      await expect(async () => {
        const picture = await studio.picture(0);
        const [foundX, foundY] = centroid(picture);
        expect(picture.width).toBe(480);
        expect(Math.hypot(foundX - x, foundY - y)).toBeLessThan(1);
      }).toPass({ timeout: 20_000 });
      blender.stdin.write("\n");
    }
  } finally {
    blender.kill();
  }
  expect(seen).toBe(4);
  expect(await (await server.client()).ask("print lamp-light.color")).toBe("= #ff0000\nok");
});

test("an export shows what Cycles renders, frame by frame, and names the rest", async ({ server, studio, page }) => {
  test.setTimeout(240_000);
  await page.setViewportSize({ width: 1500, height: 900 });
  const frames = ["0", "8", "14", "15", "23"];
  const blender = startBlender("python/tests/busy_scene.py", [server.folder, ...frames], server.environment);
  blender.stdout.resume();
  expect(await once(blender, "exit")).toEqual([0, null]);
  const leftOut = readFileSync(join(server.folder, "blender.fly"), "utf8").match(/^; Left out: .*/gm);
  expect(leftOut).toEqual(['; Left out: the volume "Volume"']);

  await server.open();
  for (const frame of frames) {
    await studio.enter(`frame ${frame}`);
    const { data } = await studio.picture(Number(frame));
    const reading = ["-v", "error", "-i", join(server.folder, `cycles-${frame}.png`), "-f", "rawvideo", "-"];
    const cycles = execFileSync("ffmpeg", reading);
    expect(data.length).toBe(cycles.length);
    let both = 0;
    let either = 0;
    let apart = 0;
    for (let at = 0; at < data.length; at += 4) {
      const shared = Math.min(data[at + 3], cycles[at + 3]);
      both += shared;
      either += Math.max(data[at + 3], cycles[at + 3]);
      for (const channel of [at, at + 1, at + 2]) apart += (Math.abs(data[channel] - cycles[channel]) * shared) / 3;
    }
    expect(both / either, `the silhouettes of frame ${frame}`).toBeGreaterThan(0.97);
    expect(apart / both, `the colours of frame ${frame}`).toBeLessThan(10);
  }
});
