// Builds the studio into dist/, which any static server can serve.
import { join } from "node:path";
import { isStale, root, run, target } from "./shell.js";
import { finishSite } from "./site.js";
import { WASM, WASM_TARGET, installPackages, wasmEnvironment } from "./toolchain.js";

installPackages();

const build = ["build", "--locked", "--lib", "--profile", "web", ...WASM_TARGET];
run("cargo", [...build, "--package", "flyby", "--package", "flyby-readers"], wasmEnvironment());
for (const name of ["flyby", "flyby_readers"]) {
  const module = join(target, `wasm/${WASM}/web/${name}.wasm`);
  if (isStale(`pkg/${name}_bg.wasm`, module)) {
    run("cargo", ["run", "--locked", "--package", "flyby-bindgen", "--profile", "tool", "--", module, "pkg"]);
  }
}

const vite = await import("vite");
await vite.build({ configFile: join(root, "vite.config.js") });
await finishSite();
