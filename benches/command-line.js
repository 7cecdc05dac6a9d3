// Times the command line, and takes its peak memory.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../scripts/shell.js";

/** Runs a command, and prints its peak memory in kB after its output. */
const PEAK =
  "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";

/** @param {string[]} words */
export function measure(words) {
  const started = performance.now();
  const { stdout } = spawnSync("python3", ["-c", PEAK, join(root, "target/release/flyby"), ...words], {
    encoding: "utf8",
  });
  const printed = stdout.trim().split("\n");
  return {
    milliseconds: performance.now() - started,
    output: printed[0] ?? "",
    peak: `${Math.round(Number(printed.at(-1)) / 1024)} MB`,
  };
}
