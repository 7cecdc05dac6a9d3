import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { unzipSync } from "fflate";
import puppeteer from "puppeteer-core";
import { decode, difference, renderNatively } from "../studio.js";

const SCRIPT = 'size 320 180\nshot one 3\nshow saturn from mimas on "Aug 28 1981"\nlayer\ntext "Firefox"';

test("in Firefox the studio plays, saves, and downloads the command line's frames", async ({ baseURL }) => {
  const folder = mkdtempSync(join(tmpdir(), "flyby-"));
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    extraPrefsFirefox: { "browser.download.dir": folder, "browser.download.folderList": 2 },
    defaultViewport: { width: 1440, height: 860 },
  });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", ({ message }) => errors.push(message));
    const shows = (selector) => page.waitForSelector(selector, { timeout: 60_000 });
    await page.goto(baseURL);
    await page.waitForFunction(() => document.querySelector("canvas")?.dataset.frame > 24, { timeout: 60_000 });

    await page.click(".cm-content");
    await page.keyboard.down("Control");
    await page.keyboard.press("a");
    await page.keyboard.up("Control");
    await page.evaluate((text) => document.execCommand("insertText", false, text), SCRIPT);
    await shows('[aria-label="Frame"][max="2"]');
    await shows(".status.browser");
    expect(errors).toEqual([]);
    await page.reload();
    // The edit has started to fetch the rest of the core, and Firefox reports a request that a reload cuts short.
    expect(errors.splice(0).filter((message) => !/^Failed to load .*flyby_rest/.test(message))).toEqual([]);
    await shows('[aria-label="Frame"][max="2"]');

    await page.click("button::-p-text(Download frames)");
    const native = renderNatively(SCRIPT);
    await expect(() => {
      const frames = unzipSync(readFileSync(join(folder, readdirSync(folder)[0])));
      expect(Object.keys(frames).sort()).toEqual(Object.keys(native));
      for (const name in native) expect(difference(decode(frames[name]), decode(native[name]))).toBeLessThanOrEqual(1);
    }).toPass({ timeout: 60_000 });
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
});
