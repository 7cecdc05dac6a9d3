// What writing frames costs beside rendering them, and whether memory grows with the film.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ask, root, run } from "../scripts/shell.js";
import { inBrowser, report } from "./harness.js";

const FLYBY = join(root, "target/release/flyby");
const SATURN = join(root, "assets/films/saturn.fly");
const LONG = "shot long 900\ncamera 0 0 4\nrotate frame y\ntexture jupiter\nplanet";

/**
 * Memory that only this process uses, in MB. It needs Linux.
 * @param {number | undefined} id
 */
function megabytes(id) {
  try {
    return Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    // The process has just ended.
    return 0;
  }
}

/**
 * @param {string} label
 * @param {() => Promise<[number, number]>} look The frames done, and the memory in use.
 */
async function memory(label, look) {
  const early = [0];
  const late = [0];
  const started = performance.now();
  let tenth = 0;
  for (let done = 0; done < 885; await setTimeout(30)) {
    const [frames, used] = await look();
    done = frames < done ? Infinity : frames;
    if (!tenth && frames >= 90) tenth = (performance.now() - started) / frames;
    if (frames >= 45) (frames < 135 ? early : frames > 810 ? late : []).push(used);
  }
  const ratio = (10 * (performance.now() - started)) / 885 / tenth;
  console.log(
    `  ${label}: ${Math.max(...early).toFixed(0)} MB by frame 90, ${Math.max(...late).toFixed(0)} MB by frame 900,`,
    `and ${ratio.toFixed(1)} times the time`,
  );
}

export async function production() {
  run("cargo", ["build", "--locked", "--release", "--quiet", "--bin", "flyby"]);
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    console.log("The Saturn film as PNG files: a frame");
    const alone = Number(JSON.parse(ask(FLYBY, ["bench", SATURN, "--json"]) ?? "{}").ms_per_frame);
    let started = performance.now();
    ask(FLYBY, ["render", SATURN, "--out", join(folder, "saturn")]);
    const written = (performance.now() - started) / 240;
    report("At the command line", written, `${((100 * alone) / written).toFixed(0)}% of the speed of rendering alone`);

    await inBrowser("studio", async (page) => {
      const button = page.getByRole("button", { name: "Download frames" });
      await page.locator("canvas[data-frame]").waitFor();
      await button.click();
      started = performance.now();
      await page.waitForEvent("download", { timeout: 0 });
      report("In Chromium, with the ZIP", (performance.now() - started) / 240);

      console.log("Memory for 900 frames of 1920 by 1080");
      await page.getByRole("textbox", { name: "Script" }).fill(LONG);
      await page.locator('[aria-label="Frame"][max="899"]').waitFor();
      await button.click();
      const session = await page.context().browser()?.newBrowserCDPSession();
      await memory("Chromium", async () => {
        const processes = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo ?? [];
        const done = Number(await page.getByRole("progressbar").getAttribute("value"));
        return [done, processes.reduce((sum, { id }) => sum + megabytes(id), 0)];
      });
    });

    const child = spawn(FLYBY, ["render", "-", "--out", folder], { stdio: ["pipe", "ignore", "ignore"] });
    const ended = once(child, "exit");
    child.stdin.end(LONG);
    await memory("The command line", () => Promise.resolve([readdirSync(folder).length, megabytes(child.pid)]));
    await ended;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
