import { decode, difference, expect, renderNatively, test } from "./studio.js";

test("an entry takes several lines, and history survives a reload", async ({ studio }) => {
  await studio.open();
  await studio.prompt.fill("(define (twice x)");
  await studio.prompt.press("Enter");
  await expect(studio.prompt).toHaveValue(/\n/);
  await studio.prompt.pressSequentially("(* 2 x))");
  await studio.prompt.press("Enter");
  await expect(studio.editor).toContainText("(define (twice x)");
  await studio.enter("(twice 21)");
  await expect(studio.log.locator(".output").last()).toHaveText("42");

  await studio.saved();
  await studio.open();
  await studio.prompt.press("ArrowUp");
  await expect(studio.prompt).toHaveValue("(twice 21)");
});

test("inspect gives a tree to unfold", async ({ studio }) => {
  await studio.open();
  await studio.enter("inspect");
  await expect(studio.log.getByText("key t 239")).toHaveCount(0);
  await studio.log.getByText("shot approach").click();
  await studio.log.getByText("key t 239").click();
  await expect(studio.log.getByText("law: decelerate")).toBeVisible();
});

test("Escape stops a running entry, and every limit holds in wasm", async ({ studio, page }) => {
  await studio.open();
  await studio.enter("frame 0");
  await studio.enter("(define kept 7)");
  await studio.prompt.fill("(let spin () (spin))");
  await studio.prompt.press("Enter");
  await expect(page.getByText("Escape stops it")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(studio.log).toContainText("Stopped.");

  const cases = [
    ["(let spin () (spin))", "does a loop never end"],
    ["(let down ((n 10000000)) (if (= n 0) 0 (+ 1 (down (- n 1)))))", "nested too deep"],
    ["(let grow ((all '())) (grow (cons 1 all)))", "more than 256 MB"],
    ["(".repeat(100_000), "nested more than 200"],
    ["(letrec-syntax ((m (syntax-rules () ((_) (let () (define (f) (m)) 1))))) (m))", "does a macro never end"],
    ["(let deeper () (repeat 'i 1 1 deeper))", "nested more than 64"],
    ["(* kept 6)", "42"],
  ];
  for (const [entry, answer] of cases) {
    await studio.enter(entry);
    await expect(studio.log.locator("pre").last()).toContainText(answer);
  }
});

test("callbacks follow narrowed playback, can be switched off, and leave the download alone", async ({
  studio,
  page,
}) => {
  const film = "size 160 90\nplay b\n(drive 'x (lambda (frame) (* 40 (+ frame 1))))\ndisc x\nshots a 2 b 3\n";
  await studio.open();
  await studio.write(`${film}watch x\n(on-frame 3 3 (lambda (frame) (print "reached" frame)))`, 5);
  await studio.button("Play").click();
  await expect(studio.log).toContainText("reached 3");
  await studio.enter("frame 4");
  await expect(page.getByRole("table", { name: "Watched values" })).toContainText("120");

  const downloaded = await studio.frames();
  const native = renderNatively(film);
  for (const name in native) expect(difference(decode(downloaded[name]), decode(native[name]))).toBeLessThanOrEqual(1);
  await studio.button("Callbacks").click();
  await expect(page.getByRole("table", { name: "Watched values" })).toHaveCount(0);
});
