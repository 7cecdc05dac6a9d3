// Lints and tests the Python client, with tools that it installs in .venv. With --format, it formats the code.
import { join } from "node:path";
import { isStale, root, run } from "./shell.js";

const python = join(root, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python");
const config = "python/pyproject.toml";

if (isStale(".venv/ready", "python/tools.txt")) {
  run("python3", ["-m", "venv", ".venv"]);
  run(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", "python/tools.txt"]);
  run(python, ["-c", "open('.venv/ready', 'w')"]);
}

const linted = ["--quiet", "--config", config, "python", "scripts", "benches"];

if (process.argv.includes("--format")) run(python, ["-m", "ruff", "format", ...linted]);
else {
  run(python, ["-m", "ruff", "format", "--check", ...linted]);
  run(python, ["-m", "ruff", "check", ...linted]);
  run(python, ["-m", "mypy", "--config-file", config, "python/flyby"]);
  run(python, ["-m", "unittest", "discover", "--start-directory", "python/tests", "--top-level-directory", "python"]);
}
