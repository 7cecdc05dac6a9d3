import { readFileSync } from "node:fs";
import { zipSync } from "fflate";
import { decode, difference, expect, litPixels, renderNatively, test } from "./studio.js";

const BLURRED = `size 160 90
shot one 2
camera 0 2 6
aperture 0.4 focus 4
shutter 0.5
samples 6
light sun -1 2 1 size 20
light sky intensity 0.2
translate frame 0 0
sphere 0.8
translate 0 -1 0
box 9 0.2 9
`;

test("a resting picture converges on the command line's frame, and so does a download", async ({ studio }) => {
  await studio.start(BLURRED);
  const native = renderNatively(BLURRED);
  const frames = await studio.frames();
  expect(difference(await studio.picture(0), decode(native["frame00000.png"]))).toBeLessThanOrEqual(1);
  expect(difference(decode(frames["frame00001.png"]), decode(native["frame00001.png"]))).toBeLessThanOrEqual(1);
});

/** Drops text files onto the page. */
function drop(page, files) {
  return page.evaluate((all) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(all)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, files);
}

test("a dropped model appears framed and lit, and a damaged one gets a message", async ({ studio, page }) => {
  await studio.start("size 320 180\nshot one 10\n");
  const corners = "v 9000 0 0\nv 9400 0 0\nv 9000 400 0\nv 9000 0 400\n";
  await drop(page, {
    "my corner.obj": `mtllib green.mtl\n${corners}usemtl green\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n`,
    "green.mtl": "newmtl green\nKd 0.1 0.9 0.1\n",
  });
  await expect(studio.editor).toContainText("draw my-corner fit");
  await expect.poll(async () => litPixels(await studio.picture(0))).toBeGreaterThan(2000);
  const { data, width } = await studio.picture(0);
  expect(litPixels({ data: data.subarray(0, 4 * width) }) + litPixels({ data: data.subarray(-4 * width) })).toBe(0);

  await drop(page, { "bad.obj": "v 0 0 zero\n" });
  await expect(studio.log).toContainText('"bad.obj" cannot be used: line 1');
  await expect(studio.slider).toHaveAttribute("max", "9");
});

test("a zipped model and a panorama are dropped, dressed by hand, and drawn as on the command line", async ({
  studio,
  page,
}) => {
  const files = {
    "dome.zip": zipSync({ "dome/scene.glb": readFileSync("tests/models/draco.glb") }),
    "packed.glb": readFileSync("tests/models/uastc.glb"),
    "harbour.exr": readFileSync("docs/samples/harbour.exr"),
  };
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await studio.start("size 160 90\nshot one 1\nsamples 4\n");
  await studio.addFiles({ "dome.zip": files["dome.zip"] });
  await expect(studio.editor).toContainText("draw dome fit");
  await page.getByRole("combobox", { name: "Made of" }).selectOption("metal");
  await expect(studio.editor).toContainText("made-of metal");
  expect(fetched.filter((url) => url.includes("image_readers_bg"))).toEqual([]);

  await studio.addFiles({ "packed.glb": files["packed.glb"] });
  await expect(studio.editor).toContainText("draw packed fit");
  await studio.button("Add").click();
  for (const name of ["Light", "Outdoors"]) await page.getByRole("menuitem", { name, exact: true }).click();
  await expect(studio.editor).toContainText("light sky image outdoors backdrop");
  const expectNative = async () => {
    const film = zipSync({ ...files, "film.fly": Buffer.from(await studio.script()) });
    const native = decode(renderNatively(film, "film.flyby")["frame00000.png"]);
    await expect.poll(async () => difference(await studio.picture(0), native)).toBeLessThanOrEqual(1);
  };
  await expectNative();
  await studio.addFiles({ "harbour.exr": files["harbour.exr"] });
  await expect(studio.editor).toContainText("light sky image harbour backdrop");
  await expectNative();
});
