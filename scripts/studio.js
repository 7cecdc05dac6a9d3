// Builds the wasm modules and the page around them.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inOrder, isStale, root, run, target, together } from "./shell.js";
import { finishSite } from "./site.js";
import { WASM, WASM_TARGET, packageInstalls, wasmEnvironment } from "./toolchain.js";

/** The package of each module in pkg/: the core, and those that are fetched when a film needs them. */
const MODULES = {
  flyby: "flyby-core-module",
  flyby_gpu: "flyby-gpu-module",
  flyby_readers: "flyby-readers",
  flyby_font_reader: "flyby-font-reader",
  flyby_image_readers: "flyby-image-readers",
  flyby_model_readers: "flyby-model-readers",
};

/** Empties pkg/ if another profile has made it, since that may be newer and still not what is wanted. */
function claimPkg(/** @type {string} */ profile) {
  const pkg = join(root, "pkg");
  const note = join(pkg, "profile");
  if (existsSync(note) && readFileSync(note, "utf8") === profile) return;
  rmSync(pkg, { recursive: true, force: true });
  mkdirSync(pkg);
  // The page names this file, though a core that is not split never asks for it.
  writeFileSync(join(pkg, "flyby_rest.wasm"), "");
  writeFileSync(note, profile);
}

/** @param {"web" | "site"} profile One of those in Cargo.toml. */
export async function buildStudio(profile) {
  const packages = Object.values(MODULES).flatMap((name) => ["--package", name]);
  const tool = ["--quiet", "--locked", "--package", "flyby-bindgen", "--profile", "tool"];
  const installs = packageInstalls();
  // The first build of the modules leaves a core idle at times, which the other first steps can use.
  await together(
    inOrder(installs.length > 0 ? [...installs, ["cargo", ["build", ...tool]]] : []),
    inOrder([
      ["cargo", ["build", "--locked", "--lib", "--profile", profile, ...WASM_TARGET, ...packages], wasmEnvironment()],
    ]),
  );
  claimPkg(profile);
  const stale = Object.entries(MODULES).flatMap(([name, crate]) => {
    const module = join(target, `wasm/${WASM}/${profile}/${crate.replaceAll("-", "_")}.wasm`);
    return isStale(`pkg/${name}_bg.wasm`, module) ? [name, module] : [];
  });
  if (stale.length > 0) {
    run("cargo", ["run", ...tool, "--", "pkg", ...(profile === "site" ? ["--split", "flyby"] : []), ...stale]);
  }
  const vite = await import("vite");
  await vite.build({ configFile: join(root, "vite.config.js") });
  finishSite();
}
