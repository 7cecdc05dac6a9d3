// Every check, the quick ones first.
import { run } from "./shell.js";
import { WASM, wasmEnvironment } from "./toolchain.js";

// The type checker reads the types that the wasm build generates.
await import("./build.js");

run("cargo", ["fmt", "--all", "--check"]);
run("npx", ["prettier", "--check", "--log-level", "warn", "."]);
run("npx", ["tsc"]);
run("npx", ["eslint", "--max-warnings", "0", "."]);
const strict = ["--", "--deny", "warnings"];
run("cargo", ["clippy", "--locked", "--workspace", "--all-targets", "--profile", "tool", ...strict]);
run(
  "cargo",
  ["clippy", "--locked", "--lib", "--target", WASM, "--target-dir", "target/wasm", ...strict],
  wasmEnvironment(),
);
run("cargo", ["test", "--locked"]);
run("npx", ["playwright", "test"]);
