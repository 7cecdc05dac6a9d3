// Every check: the builds and the quick linters, and then the tests and Clippy.
import { inOrder, run, together } from "./shell.js";
import { WASM_TARGET, wasmEnvironment } from "./toolchain.js";

const strict = ["--profile", "tool", "--jobs", "1", "--", "--deny", "warnings"];
const crates = ["--locked", "--workspace", "--exclude", "flyby-bindgen"];

run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/parsers.rs"]);
// Much of the first list uses one core alone. It starts with the build, whose types the type checker reads.
await together(
  inOrder([
    ["node", ["scripts/build.js"]],
    ["npx", ["prettier", "--check", "--log-level", "warn", "."]],
    ["npx", ["tsc"]],
    ["npx", ["tsc", "--project", "www/service"]],
    ["npx", ["eslint", "--max-warnings", "0", "."]],
    ["node", ["scripts/python.js"]],
  ]),
  inOrder([["cargo", ["test", ...crates, "--no-run"]]]),
);
// The browser tests often wait, which leaves enough time for Clippy.
await together(
  inOrder([
    ["cargo", ["test", ...crates]],
    ["npx", ["playwright", "test", "--project", "studio"]],
  ]),
  inOrder(
    [
      ["cargo", ["clippy", "--locked", "--workspace", "--all-targets", ...strict]],
      ["cargo", ["clippy", ...crates, "--lib", ...WASM_TARGET, ...strict], wasmEnvironment()],
    ],
    { yields: true },
  ),
);
