// Every check, the quick ones first.
import { run } from "./shell.js";
import { WASM_TARGET, wasmEnvironment } from "./toolchain.js";

// The type checker reads the types that the wasm build generates.
await import("./build.js");

run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/parsers.rs"]);
run("npx", ["prettier", "--check", "--log-level", "warn", "."]);
run("npx", ["tsc"]);
run("npx", ["tsc", "--project", "www/service"]);
run("npx", ["eslint", "--max-warnings", "0", "."]);
await import("./python.js");
const strict = ["--", "--deny", "warnings"];
run("cargo", ["clippy", "--locked", "--workspace", "--all-targets", "--profile", "tool", ...strict]);
const inBrowser = ["--workspace", "--exclude", "flyby-bindgen", "--lib", "--profile", "tool", ...WASM_TARGET];
run("cargo", ["clippy", "--locked", ...inBrowser, ...strict], wasmEnvironment());
run("cargo", ["test", "--locked", "--workspace", "--exclude", "flyby-bindgen"]);
run("npx", ["playwright", "test", "--project", "studio"]);
