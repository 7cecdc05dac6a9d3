// How soon a line sent to the listener shows in a playing film.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "../scripts/shell.js";
import { inBrowser, median, percentile, report } from "./harness.js";
import { scrubLatencies } from "./latency.js";

const FILM = `shot one 2400
camera 0 1.6 5
light sun -1 0.3 1 as key
rotate frame y
texture jupiter
planet
rings 1.24 2.27`;

/**
 * The time by the clock at which the middle of the picture turns red, or stops being so.
 * @param {boolean} isRed
 */
function whenShown(isRed) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  /** @type {Promise<number>} */
  const time = new Promise((done) => {
    const observer = new MutationObserver(() => {
      const green = canvas.getContext("2d")?.getImageData(canvas.width / 2, canvas.height / 2.4, 1, 1).data[1] ?? 0;
      if (green < 20 !== isRed) return;
      observer.disconnect();
      done(Date.now());
    });
    observer.observe(canvas, { attributeFilter: ["data-frame"] });
  });
  return { time };
}

export async function listener() {
  console.log("The listener: from a TCP write to the playing picture, 95th percentile of 60");
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  writeFileSync(join(folder, "film.fly"), FILM);
  const env = { ...process.env, FLYBY_LISTENER: join(folder, ".listener") };
  const server = spawn("node", [join(root, "server/main.js"), folder, "--listen", "--port", "0"], { env });
  try {
    let said = "";
    for await (const line of createInterface(server.stdout)) if ((said += `${line}\n`).includes("#token=")) break;
    const [, port = "", token = "", address = ""] = /:(\d+)\. .* (\w+)\n[^]*(http\S+)/.exec(said) ?? [];
    await inBrowser("engine", async (page) => {
      await page.goto(address);
      await page.locator("canvas[data-frame]").waitFor();
      const socket = connect(Number(port), "127.0.0.1").setNoDelay().resume();
      const times = [];
      socket.write(`${token}\n`);
      for (let round = 0; round < 60; round++) {
        // Uneven pauses, some long enough for playback to have rendered ahead.
        await page.waitForTimeout(100 + ((round * 337) % 900));
        const probe = await page.evaluateHandle(whenShown, round % 2 === 0);
        const sent = Date.now();
        socket.write(`adjust key.color ${round % 2 === 0 ? "red" : "white"}\n`);
        times.push((await probe.evaluate((own) => own.time)) - sent);
      }
      socket.destroy();
      report("A light's colour", percentile(times, 0.95), `(median ${median(times).toFixed(1)})`);
      await page.keyboard.press("Home");
      const scrubs = await scrubLatencies(page);
      report("A scrub in the same film", percentile(scrubs, 0.95), `(median ${median(scrubs).toFixed(1)})`);
      console.log(`  A line takes ${(median(times) / median(scrubs)).toFixed(2)} of a scrub's time, by their medians.`);
    });
  } finally {
    server.kill();
    rmSync(folder, { recursive: true });
  }
}
