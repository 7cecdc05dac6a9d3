import { expect, test } from "./studio.js";

const FILM = `size 320 180
set r 100
set tint white
panel "Disc"
  slider r 10 500 label "Radius"
  menu "Colours"
    button "Red" set tint red
  end
end
connect b tint to blue
connect wheel r by 100 between 10 500
(define calls 0)
(button "Count" 'call (lambda () (set! calls (+ calls 1)) (display calls)))
shot one 500
  color tint
  disc r
`;

const instructions = (page) =>
  page.evaluate(
    () =>
      new Promise((answer) => {
        const values = [{ schemeInstructions: {} }, [], []].map((value) => ({ type: "RAW", value }));
        window.projectWorker.addEventListener("message", ({ data }) => {
          if (data.id === "probe") answer(data.value.response.schemeInstructions);
        });
        window.projectWorker.postMessage({ id: "probe", type: "APPLY", path: ["ask"], argumentList: values });
      }),
  );

test("dragging a connected slider runs no Scheme, and a button's callback does", async ({ studio, page }) => {
  await page.addInitScript(() => {
    const send = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message.path?.at(-1) === "ask") window.projectWorker = this;
      send.call(this, message, ...rest);
    };
  });
  await studio.start(FILM);
  const slider = page.getByRole("slider", { name: "Radius" });
  const before = await instructions(page);
  await studio.drag(slider, 200);
  await expect(slider).toHaveValue("500");
  await expect.poll(() => studio.color(0.5, 0.1)).toEqual([255, 255, 255]);
  await page.getByRole("combobox", { name: "Colours" }).selectOption("Red");
  await expect.poll(() => studio.color(0.5, 0.1)).toEqual([255, 0, 0]);
  expect(await instructions(page)).toBe(before);

  await studio.button("Count").click();
  await expect(studio.log.locator(".output").last()).toHaveText("1");
  expect(await instructions(page)).toBeGreaterThan(before);
});

test("an audience steers a presentation, and leaves the film as it was", async ({ studio, page }) => {
  await studio.start(FILM);
  await studio.button("Present").click();
  await expect(studio.prompt).toBeHidden();
  await expect(page.getByRole("slider")).toHaveCount(1);
  await page.keyboard.press("b");
  await page.mouse.move(400, 400);
  await page.mouse.wheel(0, -400);
  await expect.poll(() => studio.color(0.5, 0.1)).toEqual([0, 0, 255]);

  await page.keyboard.press("Escape");
  await expect(studio.prompt).toBeVisible();
  await expect.poll(() => studio.color(0.5, 0.5)).toEqual([255, 255, 255]);
  await studio.expectScript(FILM);
});

test("the lighting tool colours a light while its shot plays", async ({ studio, page }) => {
  await studio.start(
    "size 320 180\nshot one 9\nshot two 900\n  camera 0 0 4\n  light sun 0 0 1 as key\n  finish shine 0\n  sphere\n",
  );
  await studio.enter("tool lighting");
  await page.getByRole("combobox", { name: "Shot: one" }).selectOption("two");
  await studio.button("Play").click();
  await page.getByRole("group", { name: "Lighting" }).getByLabel("Colour").fill("#00ff00");
  await expect
    .poll(async () => (await studio.color(0.5, 0.5)).map((level) => level > 100))
    .toEqual([false, true, false]);
  await expect(studio.button("Pause")).toBeVisible();
  await studio.button("Close the tools").click();
  await expect(page.getByRole("group", { name: "Lighting" })).toBeHidden();
});
