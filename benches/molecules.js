// A crowd of molecules, and seeking in a simulation, in the browser.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { root } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const CRAMBIN = join(root, "../shared/data/check/molecules/1crn.pdb");
const CROWD = `use a.pdb as crambin
camera 0 0 42
fov 22
repeat row -7 7
repeat column 0 19
push
translate (* 1.5 (- column 9.5)) (* 1.15 row) (sin (* row column))
rotate (* 37 (+ row (* 3 column))) y
draw crambin fit
pop
end
end
`;

export async function molecules() {
  console.log("Molecules, in Chromium");
  await inBrowser("engine", async (page) => {
    const film = readFileSync(join(root, "assets/films/replication.fly"), "base64");
    const seeks = await page.evaluate((script) => window.bench.seek(script), film);
    report("The slowest seek in Replication", Math.max(...seeks));

    if (!existsSync(CRAMBIN)) return console.log("  The crowd is skipped: ../shared/data/check is absent.");
    /** @type {[string, string][]} */
    const files = [
      ["film.fly", btoa(CROWD)],
      ["a.pdb", readFileSync(CRAMBIN, "base64")],
    ];
    const job = { files, workers: availableParallelism() };
    report(
      "300 copies of crambin",
      median(await page.evaluate((job) => window.bench.render(job.files, job.workers, 1), job)),
    );
  });
}
