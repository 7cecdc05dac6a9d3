// Installs Flyby in each way that the manual offers, and renders the Saturn film with each, outside the checkout.
// The installs from git take what is committed.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium as playwright } from "@playwright/test";
import { PNG } from "pngjs";
import { root, target } from "../scripts/shell.js";
import { QUIET_BROWSER, chromium, wasmEnvironment } from "../scripts/toolchain.js";

const away = mkdtempSync(join(tmpdir(), "flyby-"));
const url = pathToFileURL(root).href.replace(/\/$/, "");
/** The libraries that are already built are used again. */
const env = { ...process.env, CARGO_TARGET_DIR: target };
const run = (program, parameters, options) =>
  execFileSync(program, parameters, {
    cwd: away,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    ...options,
  });

function assertSaturn({ data }) {
  const lit = data.filter((level, index) => index % 4 === 1 && level > 60).length / (data.length / 4);
  assert(lit > 0.05 && lit < 0.6, `${lit} of the picture is lit`);
}

function withCargo(name, source) {
  run("cargo", ["install", "--locked", "--debug", "--quiet", "--root", name, ...source]);
  run(join(away, name, "bin/flyby"), ["render", "saturn.fly", "--frames", "100", "--out", `${name}-frames`]);
  assertSaturn(PNG.sync.read(readFileSync(join(away, `${name}-frames/frame00100.png`))));
}

async function withNpm(name, source) {
  const cwd = join(away, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  run("npm", ["install", "--no-audit", "--no-fund", source()], {
    cwd,
    env: { ...wasmEnvironment(), CARGO_TARGET_DIR: target },
  });
  const use =
    'import { createPlayer } from "flyby";\n(await createPlayer(new HTMLCanvasElement(), "")).frames satisfies number;';
  writeFileSync(join(cwd, "use.ts"), use);
  run(join(root, "node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", "use.ts"], {
    cwd,
    stdio: "inherit",
  });

  const server = spawn(join(cwd, "node_modules/.bin/flyby-studio"), ["--port", "0"], { cwd });
  const browser = await playwright.launch({ executablePath: chromium(), args: QUIET_BROWSER });
  try {
    const page = await browser.newPage();
    for await (const line of createInterface(server.stdout)) {
      if (line.startsWith("Flyby is at") && (await page.goto(line.split(" ").at(-1)))) break;
    }
    await page.waitForFunction(() => document.querySelector("canvas")?.dataset.frame > 24);
    const address = await page.evaluate(() => document.querySelector("canvas").toDataURL());
    assertSaturn(PNG.sync.read(Buffer.from(address.split(",")[1], "base64")));
  } finally {
    await browser.close();
    server.kill();
  }
}

function packed() {
  const name = run("npm", ["pack", "--silent", "--pack-destination", away], { cwd: root }).trim().split("\n").at(-1);
  return join(away, name);
}

const WAYS = {
  "cargo-path": (name) => withCargo(name, ["--path", root]),
  "cargo-git": (name) => withCargo(name, ["--git", url, "flyby"]),
  "npm-pack": (name) => withNpm(name, packed),
  "npm-git": (name) => withNpm(name, () => `git+${url}`),
};

try {
  cpSync(join(root, "assets/films/saturn.fly"), join(away, "saturn.fly"));
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
    await WAYS[name](name);
    console.log(`${name}: the Saturn film renders`);
  }
} finally {
  rmSync(away, { recursive: true });
}
