// Finds or installs what the build needs.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ask, isStale, root, run, stop, target } from "./shell.js";

export const WASM = "wasm32-unknown-unknown";
/** The wasm build may use another compiler than the native one, so it has a folder of its own. */
export const WASM_TARGET = ["--target", WASM, "--target-dir", join(target, "wasm")];
/** A version for which conda-forge has both the compiler and its wasm library. */
const CONDA_RUST = "1.96.0";

/**
 * What must be run for node_modules/ to match the lock file.
 * @returns {import("./shell.js").Command[]}
 */
export function packageInstalls() {
  const isOutdated = isStale("node_modules/.package-lock.json", "package-lock.json");
  return isOutdated ? [["npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]]] : [];
}

const hasWasm = (/** @type {string} */ rustc) =>
  existsSync(ask(rustc, ["--print", "target-libdir", "--target", WASM]) ?? "");

/**
 * The environment in which cargo can build for wasm.
 * @returns {NodeJS.ProcessEnv}
 */
export function wasmEnvironment() {
  if (!ask("cargo", ["--version"])) stop("Flyby needs Rust 1.95 or later; install it from https://rustup.rs");
  if (hasWasm("rustc")) return process.env;

  const prefix = join(root, ".toolchain");
  const own = () => hasWasm(join(prefix, "bin", "rustc"));
  if (!own() && ask("micromamba", ["--version"])) {
    console.log(`Installing Rust ${CONDA_RUST} for wasm in .toolchain`);
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM}=${CONDA_RUST}`];
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...packages]);
  }
  if (own()) return { ...process.env, PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter) };

  run("rustup", ["target", "add", WASM]);
  return process.env;
}

/**
 * The browser for tests and benchmarks: $CHROMIUM, or else the first one on the PATH.
 * @returns {string}
 */
export function chromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.CHROMIUM ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  return found ?? stop("Chromium is not on the PATH; install it, or set CHROMIUM to its path");
}

/** Gives the browser a software adapter for WebGPU, and a compositor that can present its pictures. */
export const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

/** Keeps the browser from calling home while it is tested or timed. */
export const QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
