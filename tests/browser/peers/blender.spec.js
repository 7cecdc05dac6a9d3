import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "../server.js";
import { expect } from "../studio.js";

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
  const options = [
    "--background",
    "--factory-startup",
    "--python-exit-code",
    "1",
    "--python",
    "python/tests/in_blender.py",
  ];
  // Blender takes its library from the first python3 on the PATH.
  const env = { ...server.environment, PATH: `/usr/bin:${process.env.PATH}` };
  const blender = spawn("blender", [...options, "--", server.folder], { env, stdio: ["pipe", "pipe", "inherit"] });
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
