// Drives the studio as a user does, and runs the command line for comparison.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { unzipSync, zipSync } from "fflate";
import { PNG } from "pngjs";

export { expect };

export const FIRST_FILM = readFileSync("assets/films/saturn.fly", "utf8");

export class Studio {
  constructor(page) {
    this.page = page;
    this.canvas = page.getByRole("img", { name: "Frame buffer" });
    this.slider = page.getByRole("slider", { name: "Frame", exact: true });
    this.prompt = page.getByRole("textbox", { name: "Command" });
    this.editor = page.getByRole("textbox", { name: "Script" });
    this.log = page.getByRole("log");
    this.status = page.getByRole("status", { name: "Saving" });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async open(query = "") {
    await this.page.goto(`/${query}`);
    await expect(this.canvas).toHaveAttribute("data-frame", /\d/);
  }

  /** Types an entry and waits for its answer. */
  async enter(entry) {
    const entries = this.log.locator(".entry");
    const before = await entries.count();
    await this.prompt.fill(entry);
    await this.prompt.press("Enter");
    await expect(entries).toHaveCount(before + 1);
  }

  /** Replaces the script in the editor, and waits for a film of this many frames. */
  async write(script, frames) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(script);
    await expect(this.slider).toHaveAttribute("max", String(frames - 1));
  }

  /** The script byte for byte, from a saved file. */
  async script() {
    return Buffer.from(unzipSync(await this.download("Save a .flyby file"))["film.fly"]).toString();
  }

  async expectScript(text) {
    await expect.poll(() => this.script()).toBe(text);
  }

  /** Opens a script as a film of its own, paused on its first frame. */
  async start(script, name = "Test") {
    await this.open();
    await this.openFile(`${name}.flyby`, zipSync({ "film.fly": Buffer.from(script) }));
    await expect(this.page.getByRole("textbox", { name: "Name of the film" })).toHaveValue(name);
    await expect(this.editor).toContainText(script.split(/\r?\n/)[0]);
    await this.saved();
  }

  async openExample(name) {
    await this.button("Films").click();
    await this.page
      .getByRole("dialog")
      .getByRole("button", { name: new RegExp(`^${name}`) })
      .last()
      .click();
    await expect(this.page.getByRole("dialog")).toHaveCount(0);
  }

  async openFile(name, bytes) {
    await this.button("Films").click();
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.button("Open a .flyby file").click(),
    ]);
    await chooser.setFiles({ name, mimeType: "application/zip", buffer: Buffer.from(bytes) });
  }

  /** Adds files, given by name, as a drop does. */
  async addFiles(files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.button("Add files").click()]);
    await chooser.setFiles(
      Object.entries(files).map(([name, contents]) => ({
        name,
        mimeType: "application/octet-stream",
        buffer: Buffer.from(contents),
      })),
    );
    await expect(this.page.getByRole("list", { name: "Files" })).toContainText(Object.keys(files)[0]);
  }

  /** What a console entry prints. */
  async printed(entry) {
    await this.enter(entry);
    return (await this.log.locator("pre").last().textContent()).trim();
  }

  async saved() {
    await expect(this.status).toHaveText("Saved");
  }

  /** The pixels that one frame takes on the timeline. */
  async frameWidth() {
    return ((await this.slider.boundingBox()).width - 1) / Number(await this.slider.getAttribute("max"));
  }

  /** Presses on the middle of something and moves the mouse, then runs `held` and lets go. */
  async drag(target, right, down = 0, held) {
    const { x, y, width, height } = await target.boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 6 });
    await held?.();
    await this.page.mouse.up();
  }

  /** The finished picture of a frame. */
  async picture(frame) {
    await expect(this.canvas).toHaveAttribute("data-frame", String(frame));
    await expect(this.canvas).toHaveAttribute("aria-busy", "false");
    const address = await this.canvas.evaluate((canvas) => canvas.toDataURL());
    return decode(Buffer.from(address.split(",")[1], "base64"));
  }

  /** The red, green and blue on a canvas, at shares of its width and height. */
  color(across, down, canvas = this.canvas) {
    return canvas.evaluate(
      (element, [x, y]) => [
        ...element
          .getContext("2d")
          .getImageData(element.width * x, element.height * y, 1, 1)
          .data.slice(0, 3),
      ],
      [across, down],
    );
  }

  /** The bytes of the file that a button downloads. */
  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return readFileSync(await download.path());
  }

  async frames() {
    return unzipSync(await this.download("Download frames"));
  }
}

export const test = base.extend({
  studio: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(new Studio(page));
    expect(errors).toEqual([]);
  },
});

export const decode = (file) => PNG.sync.read(Buffer.from(file));

/** The greatest difference between two pictures, in levels. */
export function difference(a, b) {
  expect([a.width, a.height]).toEqual([b.width, b.height]);
  return a.data.reduce((most, level, index) => Math.max(most, Math.abs(level - b.data[index])), 0);
}

export const litPixels = ({ data }) => data.filter((level, index) => index % 4 === 1 && level > 40).length;

/** The frames that `flyby render` makes of a file, by name. */
export function renderNatively(contents, name = "film.fly", ...options) {
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  try {
    writeFileSync(join(folder, name), contents);
    const out = join(folder, "out");
    execFileSync("target/debug/flyby", ["render", join(folder, name), "--out", out, ...options], { stdio: "pipe" });
    return Object.fromEntries(
      readdirSync(out)
        .filter((file) => file.endsWith(".png"))
        .map((file) => [file, readFileSync(join(out, file))]),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function seeded(seed) {
  return (below) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * below);
}

/** A WAV of so many seconds, from one of ffmpeg's sources. */
export const wav = (source, seconds) =>
  execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", source, "-t", String(seconds), "-f", "wav", "-"], {
    maxBuffer: 1 << 26,
  });
