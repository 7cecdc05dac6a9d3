// Builds the studio into dist/, which any static server can serve.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { isStale, root, run } from "./shell.js";
import { WASM, installPackages, wasmEnvironment } from "./toolchain.js";

installPackages();

// The wasm build may use another compiler than the native one, so it has a folder of its own.
const build = ["build", "--locked", "--lib", "--profile", "web", "--target", WASM, "--target-dir", "target/wasm"];
run("cargo", [...build, "--package", "flyby", "--package", "flyby-readers"], wasmEnvironment());
for (const name of ["flyby", "flyby_readers"]) {
  const module = `target/wasm/${WASM}/web/${name}.wasm`;
  if (isStale(`pkg/${name}_bg.wasm`, module)) {
    run("cargo", ["run", "--locked", "--package", "flyby-bindgen", "--profile", "tool", "--", module, "pkg"]);
  }
}

const vite = await import("vite");
await vite.build({ configFile: join(root, "vite.config.js") });
for (const credits of ["CREDITS.md", "licences"]) {
  cpSync(join(root, "assets", credits), join(root, "dist", credits), { recursive: true });
}
