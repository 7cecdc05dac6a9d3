// Every sample glTF in Flyby beside three.js: how alike they are, and a sheet to look at.
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { root, target } from "../scripts/shell.js";
import { inBrowser } from "./harness.js";

const SAMPLES = join(root, "../shared/samples/gltf");
const SHEET = join(target, "likeness.png");

export async function likeness() {
  if (!existsSync(SAMPLES)) return console.log("The likeness of models is skipped: ../shared/samples/gltf is absent.");
  console.log("Beside three.js: the overlap of silhouettes, and the levels between mean colours and between pixels");
  const paths = readdirSync(SAMPLES, { recursive: true, encoding: "utf8" }).filter((path) => /\.gl(b|tf)$/.test(path));
  await inBrowser("engine", async (page) => {
    for (const path of paths.toSorted()) {
      const folder = join(SAMPLES, dirname(path));
      const model = basename(path);
      /** @type {[string, string][]} */
      const files = (model.endsWith(".glb") ? [model] : readdirSync(folder)).map((name) => [
        name,
        readFileSync(join(folder, name), "base64"),
      ]);
      const found = await page.evaluate((job) => window.bench.beside(job.model, job.files), { model, files });
      const figures = [found.overlap.toFixed(3), found.ofMeans.toFixed(1), found.ofPixels.toFixed(1)];
      console.log(`  ${model.padEnd(34)}${figures.map((figure) => figure.padStart(8)).join("")}`);
    }
    await page.setViewportSize({ width: 2560, height: 640 });
    writeFileSync(SHEET, await page.screenshot({ fullPage: true }));
  });
  console.log(`  ${SHEET} has each in Flyby, and then in three.js.`);
}
