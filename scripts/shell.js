// Runs other programs for the build scripts. It needs no package, because it is what installs them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { constants, setPriority } from "node:os";
import { join, resolve } from "node:path";

/** @typedef {[program: string, parameters: string[], env?: NodeJS.ProcessEnv]} Command */

export const root = join(import.meta.dirname, "..");
/** Where cargo builds. */
export const target = resolve(root, process.env.CARGO_TARGET_DIR || "target");

/** npm and the tools that it installs are batch files on Windows. */
const needsShell = (/** @type {string} */ program) => process.platform === "win32" && /^np[mx]$/.test(program);

/**
 * Runs a program in the project's folder, and ends this script if it fails.
 * @param {string} program
 * @param {string[]} parameters
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, parameters, env = process.env) {
  const result = spawnSync(program, parameters, { cwd: root, env, stdio: "inherit", shell: needsShell(program) });
  if (result.error) stop(`${program} could not be started (${result.error.message}); is it installed?`);
  if (result.status !== 0) stop(`This failed: ${program} ${parameters.join(" ")}`);
}

/**
 * Runs commands one after another, until one fails.
 * @param {Command[]} commands
 * @param {{ yields?: boolean }} [options] Commands that yield get only the processor time that others leave.
 */
export async function inOrder(commands, { yields = false } = {}) {
  for (const [program, parameters, env] of commands) {
    const child = spawn(program, parameters, { cwd: root, env, stdio: "inherit", shell: needsShell(program) });
    if (yields && child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
    await once(child, "exit");
    if (child.exitCode !== 0) throw new Error(`This failed: ${program} ${parameters.join(" ")}`);
  }
}

/**
 * Waits for work that goes on side by side. If some fails, this script ends when the rest has.
 * @param {Promise<void>[]} work
 */
export async function together(...work) {
  const outcomes = await Promise.allSettled(work);
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) stop(String(failure.reason));
}

/**
 * What a program prints, or nothing if it is missing or fails.
 * @param {string} program
 * @param {string[]} parameters
 * @returns {string | undefined}
 */
export function ask(program, parameters) {
  const result = spawnSync(program, parameters, { cwd: root, encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Whether `product` is missing or older than `source`. Both are relative to the project's folder.
 * @param {string} product
 * @param {string} source
 */
export function isStale(product, source) {
  const made = resolve(root, product);
  const from = resolve(root, source);
  return !existsSync(made) || statSync(made).mtimeMs < statSync(from).mtimeMs;
}

/**
 * A port of this machine on which nothing listens.
 * @returns {Promise<number>}
 */
export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
      server.close(() => resolve(port));
    });
  });
}
