// Every check: the linters as the builds go on, and then the tests.
import { run, runTogether } from "./shell.js";
import { WASM_TARGET, wasmEnvironment } from "./toolchain.js";

const strict = ["--profile", "tool", "--", "--deny", "warnings"];
const crates = ["--locked", "--workspace", "--exclude", "flyby-bindgen"];

run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/parsers.rs"]);
// Much of the first list uses one core alone. It starts with the build, whose types the type checker reads.
await runTogether(
  [
    ["node", ["scripts/build.js"]],
    ["npx", ["prettier", "--check", "--log-level", "warn", "."]],
    ["npx", ["tsc"]],
    ["npx", ["tsc", "--project", "www/service"]],
    ["npx", ["eslint", "--max-warnings", "0", "."]],
    ["node", ["scripts/python.js"]],
    ["cargo", ["clippy", ...crates, "--lib", ...WASM_TARGET, ...strict], wasmEnvironment()],
  ],
  [
    ["cargo", ["clippy", "--locked", "--workspace", "--all-targets", ...strict]],
    ["cargo", ["test", ...crates, "--no-run"]],
  ],
);
run("cargo", ["test", ...crates]);
run("npx", ["playwright", "test", "--project", "studio"]);
