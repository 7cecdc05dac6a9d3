// The manual inside the studio.
import { readdirSync } from "node:fs";
import { expect, test } from "./studio.js";

test("everyday words find the guide that answers them", async ({ studio, page }) => {
  await studio.open();
  await page.keyboard.press("F1");
  const answers = {
    title: /title/i,
    music: /music|sound/i,
    video: /video/i,
    "how do I add a photograph": /photo/i,
    movie: /video/i,
    microphone: /narration/i,
    planets: /planet/i,
    disolve: /dissolve/i,
  };
  for (const [words, heading] of Object.entries(answers)) {
    await page.getByRole("searchbox").fill(words);
    await expect(page.getByRole("list", { name: "Results" }).getByRole("link").first(), words).toHaveText(heading);
  }
  await page.getByRole("searchbox").fill("<img src=x> zzzz");
  await expect(page.getByRole("article").getByRole("img")).toHaveCount(0);
});

test("every guide is there, with its pictures, and its links lead somewhere", async ({ studio, page }) => {
  await studio.open();
  await studio.button("Help").click();
  const pages = page.getByRole("navigation", { name: "Contents" }).getByRole("link");
  await expect(pages).toHaveCount(
    readdirSync("docs").filter((name) => name.endsWith(".md") && name !== "architecture.md").length,
  );
  const [places, links] = [new Set(), new Set()];
  for (const link of await pages.all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    const address = await link.getAttribute("href");
    if (address === "#commands#") await expect(page.getByRole("link", { name: "text", exact: true })).toBeVisible();
    const own = await page.getByRole("article").evaluate(async (article) => {
      const all = (selector) => [...article.querySelectorAll(selector)];
      const isPicture = async ({ src }) => (await fetch(src)).headers.get("content-type") === "image/webp";
      return {
        anchors: all("[data-anchor]").map(({ dataset }) => dataset.anchor),
        links: all("a[href^='#']").map((a) => a.getAttribute("href")),
        pictures: await Promise.all(all("img").map(isPicture)),
      };
    });
    expect(own.pictures, address).not.toContain(false);
    for (const anchor of ["", ...own.anchors]) places.add(address + anchor);
    for (const href of own.links) (address === "#commands#" ? places : links).add(href.replace("##", address));
  }
  expect([...links].filter((link) => !places.has(link))).toEqual([]);
});

test("an example runs on a click and leaves the film alone, or opens as a film with its files", async ({
  studio,
  page,
}) => {
  await studio.start("shot mine 7\n");
  await studio.button("Help").click();
  await page.getByRole("searchbox").fill("show a photo");
  await page.getByRole("link", { name: "Show a photo" }).click();
  const example = page.locator('[data-anchor="show-a-photo"]');
  await example.getByRole("button", { name: "Run" }).click();
  await expect.poll(async () => Number(await example.getByRole("slider").inputValue())).toBeGreaterThan(3);
  expect(Math.max(...(await studio.color(0.5, 0.5, example.locator("canvas"))))).toBeGreaterThan(40);
  await expect(studio.page.locator(".cm-content")).toHaveText("shot mine 7");

  await studio.button("Close").click();
  await studio.button("Help").click();
  await expect(example).toBeInViewport();
  await example.getByRole("button", { name: "Open as a new film" }).click();
  await expect(studio.editor).toContainText("draw photo fit");
  await expect(page.getByRole("list", { name: "Files" })).toContainText("photo.jpg");

  await studio.button("Help").click();
  await page.getByRole("searchbox").fill("disc");
  await page.getByRole("link", { name: "disc", exact: true }).click();
  await expect
    .poll(() => studio.color(0.5, 0.5, page.getByRole("img", { name: "The example's picture" })))
    .toEqual([255, 0, 0]);
});
