// Molecules in the studio: dropped, clicked, restyled, and drawn as on the command line.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "./hand.js";

test("a dropped protein is a cartoon, a click names a residue, and the inspector restyles it", async ({
  studio,
  hand,
  page,
}) => {
  await studio.start("size 640 360\nshot one 2s\n");
  await studio.addFiles({ "hiv.pdb.gz": gzipSync(readFileSync("docs/samples/1hpv.pdb")) });
  await expect(studio.editor).toContainText(/aim hiv\s*atoms cartoon\s*draw hiv/);
  const style = page.getByRole("combobox", { name: "Style" });
  await hand.step(() => style.selectOption("surface"), "atoms surface");

  await hand.click(0, 200);
  await expect(hand.notice).toContainText(/^[A-Z][a-z]{2}\d+ of chain [AB], atom \w+: hiv\/[AB]:\d+\/\w+/);
  const residue = (await hand.notice.textContent()).split(" ")[0].toLowerCase();
  const before = await studio.picture(0);
  await hand.step(() => studio.button("Select residue").click(), `tint ${residue} gold`);
  await expect.poll(async () => Buffer.from((await studio.picture(0)).data).equals(before.data)).toBe(false);
});

test("a damaged ligand gets its line and its cause, and a built-in one needs no reader", async ({
  studio,
  hand,
  page,
}) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await studio.start("size 320 180\nshot one 2s\n");
  await hand.add("tryptophan", "Molecule", "Amino acid", "Tryptophan");
  expect(fetched.filter((url) => url.includes("flyby_readers_bg"))).toEqual([]);
  const script = await studio.script();
  await studio.addFiles({ "cut.sdf": readFileSync("tests/molecules/aldehyde.sdf").subarray(0, 600) });
  await expect(studio.log).toContainText("at line 4, 15 atoms and 15 bonds are announced");
  expect(await studio.script()).toBe(script);
});
