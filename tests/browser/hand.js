// Works the studio with a pointer, as someone who types no command does.
import { expect, test as base } from "./studio.js";

export { expect };

export class Hand {
  constructor(studio) {
    this.studio = studio;
    this.page = studio.page;
    this.selection = this.page.getByRole("status", { name: "Selection" });
    this.notice = this.page.getByRole("status", { name: "Notice" });
    this.words = this.page.getByRole("region", { name: "Viewer" }).getByRole("textbox");
    this.litLines = this.page.locator(".cm-line.lit");
  }

  /** The page's pixel at a point of a flat layer. */
  async at(x, y) {
    const { x: left, y: top, width, height } = await this.studio.canvas.boundingBox();
    return [left + width / 2 + (x * height) / 1080, top + height / 2 - (y * height) / 1080];
  }

  async click(x, y, options) {
    await this.page.mouse.click(...(await this.at(x, y)), options);
  }

  /** Drags between two of the page's pixels. A hand is slower than the studio, so it waits for `ready` to let go. */
  async slide(from, to, ready) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 6 });
    await ready?.();
    await this.page.mouse.up();
  }

  /** Drags between two points of a flat layer. */
  async drag(from, to, ready) {
    await this.slide(await this.at(...from), await this.at(...to), ready);
  }

  async choose(menu, ...items) {
    await this.studio.button(menu).click();
    for (const name of items) await this.page.getByRole("menuitem", { name, exact: true }).click();
  }

  /** Adds something, and waits until that is selected. */
  async add(selected, ...items) {
    await this.choose("Add", ...items);
    await expect(this.selection).toHaveText(`Selected: ${selected}`);
  }

  async addFile(selected, item, file) {
    const choosing = this.page.waitForEvent("filechooser");
    await this.choose("Add", item);
    await (await choosing).setFiles(file);
    await expect(this.selection).toHaveText(`Selected: ${selected}`);
  }

  async startFrom(template) {
    await this.studio.button("New").click();
    await this.page.getByRole("button", { name: new RegExp(`^${template}`) }).click();
    await expect(this.page.getByRole("textbox", { name: "Name of the film" })).toHaveValue("Untitled");
    await expect(this.page.getByRole("dialog")).toHaveCount(0);
  }

  /** Clicks the ruler at a frame. */
  async goTo(frame) {
    const { slider } = this.studio;
    await slider.click({ position: { x: 0.5 + frame * (await this.studio.frameWidth()), y: 12 } });
    await expect(slider).toHaveValue(String(frame));
  }

  /** Does something, and checks the script that it leaves, and that one undo takes it back and one redo restores it. */
  async step(gesture, expected) {
    const script = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");
    const before = await script();
    await gesture();
    await expect.poll(script).not.toBe(before);
    // A drag shows each value on its way, and the studio may still be catching up when the pointer is let go.
    await expect.poll(script).toMatch(expected);
    await this.studio.saved();
    const after = await script();
    expect(after).toMatch(expected);
    await this.studio.button("Undo").click();
    await expect.poll(script).toBe(before);
    await this.studio.button("Redo").click();
    await expect.poll(script).toBe(after);
  }
}

export const test = base.extend({ hand: ({ studio }, use) => use(new Hand(studio)) });
