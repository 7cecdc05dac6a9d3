// Text against Chromium's own in the same fonts, and how the studio fetches and keeps those.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { plainServer } from "./plain-server.js";
import { decode, difference, expect, litPixels, renderNatively, test } from "./studio.js";

/** Each has the bundled font that draws it, its language, and a sentence about Saturn with a number in it. */
const SENTENCES = [
  ["Inter", "en", "Voyager 2 passed Saturn in August 1981—a well-planned, “first-rate” flight past its icy moons."],
  ["Inter", "ru", "«Вояджер-2» пролетел мимо Сатурна в августе 1981 года и сфотографировал его кольца."],
  ["Inter", "el", "Το Βόγιατζερ 2 πέρασε από τον Κρόνο τον Αύγουστο του 1981 και φωτογράφισε τους δακτυλίους."],
  ["Inter", "vi", "Voyager 2 đã bay ngang qua Sao Thổ vào tháng Tám năm 1981 và chụp ảnh các vành đai."],
  ["NotoSansSC", "zh", "旅行者2号于1981年8月飞掠土星，拍下了它的光环和卫星。随后，它又飞向了更远的天王星。"],
  ["NotoSansTC", "zh-TW", "航海家2號於1981年8月飛掠土星，拍下了它的光環與衛星。隨後，它又飛向更遠的天王星。"],
  ["NotoSansJP", "ja", "ボイジャー2号は1981年8月に土星へ接近し、その環と衛星を撮影してから天王星へ向かった。"],
  ["NotoSansKR", "ko", "보이저 2호는 1981년 8월에 토성을 지나며 고리와 위성의 사진을 찍고 천왕성으로 향했다"],
  ["NotoSansArabic", "ar", "مرّ المسبار فوياجر بكوكب زحل في أغسطس 1981 والتقط صورًا لحلقاته وأقماره ثم اتجه إلى أورانوس"],
  ["NotoSansHebrew", "he", "הגשושית Voyager 2 חלפה ליד שבתאי (באוגוסט 1981) וצילמה את הטבעות ואת הירחים שלו."],
  ["NotoSansDevanagari", "hi", "वॉयेजर 2 अगस्त 1981 में शनि ग्रह के पास से गुज़रा और उसके छल्लों के स्पष्ट चित्र खींचे।"],
  ["NotoSansBengali", "bn", "ভয়েজার 1981 সালের আগস্টে শনি গ্রহের পাশ দিয়ে যায় এবং তার বলয়ের স্পষ্ট ছবি তোলে"],
  ["NotoSansGurmukhi", "pa", "ਵੋਏਜਰ ਅਗਸਤ 1981 ਵਿੱਚ ਸ਼ਨੀ ਗ੍ਰਹਿ ਕੋਲੋਂ ਲੰਘਿਆ ਅਤੇ ਉਸ ਦੇ ਛੱਲਿਆਂ ਦੀਆਂ ਤਸਵੀਰਾਂ ਖਿੱਚੀਆਂ"],
  ["NotoSansGujarati", "gu", "વોયેજર ઓગસ્ટ 1981 માં શનિ ગ્રહ પાસેથી પસાર થયું અને તેનાં વલયોનાં સ્પષ્ટ ચિત્રો લીધાં"],
  ["NotoSansTamil", "ta", "வாயேஜர் 1981 ஆகஸ்டில் சனிக் கோளைக் கடந்து அதன் வளையங்களைப் படம் பிடித்தது"],
  ["NotoSansTelugu", "te", "వాయేజర్ 1981 ఆగస్టులో శని గ్రహాన్ని దాటి దాని వలయాల స్పష్టమైన చిత్రాలను తీసింది"],
  ["NotoSansKannada", "kn", "ವಾಯೇಜರ್ 1981 ಆಗಸ್ಟ್‌ನಲ್ಲಿ ಶನಿ ಗ್ರಹವನ್ನು ದಾಟಿ ಅದರ ಉಂಗುರಗಳ ಚಿತ್ರಗಳನ್ನು ತೆಗೆಯಿತು"],
  ["NotoSansMalayalam", "ml", "വോയേജർ 1981 ഓഗസ്റ്റിൽ ശനി ഗ്രഹത്തെ കടന്ന് അതിന്റെ വലയങ്ങളുടെ ചിത്രങ്ങൾ എടുത്തു"],
  ["NotoSansThai", "th", "ยานวอยเอเจอร์บินผ่านดาวเสาร์ในเดือนสิงหาคม 1981 และถ่ายภาพวงแหวนกับดวงจันทร์ของดาวดวงนี้"],
];

const WIDTH = 700;
const SIZE = 50;
/** A line's band of the picture is this high. */
const LINE = 120;

function fontFace(name) {
  const file = name === "Inter" ? "Inter-Medium.otf" : `${name}-Medium.woff2`;
  return `@font-face { font-family: ${name}; src: url(data:font/woff2;base64,${readFileSync(`assets/fonts/${file}`, "base64")}) }`;
}

/** The lines into which Chromium breaks the page's paragraph, each with its width. */
function linesOfParagraph() {
  const paragraph = document.querySelector("p");
  const node = paragraph.firstChild;
  const lines = [];
  const rangeOf = (start, end) => {
    const range = document.createRange();
    range.setStart(node, start);
    range.setEnd(node, end);
    return range;
  };
  for (const { segment, index } of new Intl.Segmenter().segment(node.data)) {
    if (segment === " ") continue;
    const { top, bottom } = rangeOf(index, index + segment.length).getBoundingClientRect();
    const row = Math.floor((top + bottom) / 2 / parseFloat(paragraph.style.lineHeight));
    lines[row] = [lines[row]?.[0] ?? index, index + segment.length];
  }
  return lines.map(([start, end]) => [rangeOf(start, end).getBoundingClientRect().width, node.data.slice(start, end)]);
}

/** The ink in each pair of columns of a line. Any glyph out of its place or shape changes this. */
function inkAlong({ data, width }, line) {
  const ink = new Array(width / 2).fill(0);
  for (let at = line * LINE * width; at < (line + 1) * LINE * width; at++) ink[(at % width) >> 1] += data[4 * at];
  return ink;
}

function likeness(a, b) {
  const dot = (u, v) => u.reduce((sum, value, index) => sum + value * v[index], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

test("a sentence in each script has Chromium's lines, widths and order of glyphs", async ({ page }) => {
  await page.setViewportSize({ width: 1080, height: 1080 });
  for (const [font, language, sentence] of SENTENCES) {
    await page.setContent(
      `<style>${fontFace("Inter")} ${fontFace(font)}</style><body style="margin: 0; background: black; overflow: hidden">
         <p lang="${language}" dir="auto" style="position: absolute; left: 40px; margin: 0; color: white; text-align: left;
           width: ${WIDTH}px; font: ${SIZE}px Inter, ${font}; line-height: ${LINE}px; text-rendering: geometricPrecision;
           text-spacing-trim: space-all; text-autospace: no-autospace">${sentence}</p>`,
    );
    await page.evaluate(() => Promise.all([...document.fonts].map((face) => face.load())));
    const expected = await page.evaluate(linesOfParagraph);
    const options = `"${sentence}" size ${SIZE} width ${WIDTH} line-height ${LINE / SIZE} align left`;
    const printed = execFileSync("target/debug/flyby", ["run", "-"], { input: `text-lines ${options}` }).toString();
    const found = [...printed.matchAll(/^(\S+) (.*)$/gm)].map(([, width, text]) => [Number(width), text]);
    expect.soft(found.map((line) => line[1])).toEqual(expected.map((line) => line[1]));
    expect(found.length).toBeGreaterThan(1);

    const theirs = decode(await page.screenshot());
    const ours = decode(renderNatively(`size 1080 1080\ntext ${options} at -500 498 anchor top`)["frame00000.png"]);
    found.forEach(([width, text], line) => {
      expect.soft(Math.abs(width / expected[line]?.[0] - 1), text).toBeLessThan(0.01);
      expect.soft(likeness(inkAlong(ours, line), inkAlong(theirs, line)), text).toBeGreaterThan(0.99);
    });
  }
});

const fontName = (url) => /([A-Z]\w+-\w+)-[\w-]{8}\.(otf|woff2)$/.exec(url)?.[1];

test("Latin text fetches no further font, and any other is drawn as at the command line", async ({
  studio,
  context,
}) => {
  const fonts = new Set();
  context.on("request", (request) => fonts.add(fontName(request.url()) ?? "Inter-Medium"));
  await studio.start('size 640 360\ntext "Ångström’s naïve café — 3 µm ≈ ½ π, Łódź… →" size 120');
  expect(litPixels(await studio.picture(0))).toBeGreaterThan(3000);
  expect([...fonts]).toEqual(["Inter-Medium"]);

  const script =
    'size 640 360\nshot one 1\ntext "**זחל** 1981 土星 शनि ดาวเสาร์ 🪐 ♄ $x^2$" size 160 styled shadow red outline navy';
  await studio.write(script, 1);
  await expect.poll(() => [...fonts]).toContain("NotoSansThai-Medium");
  const frames = await studio.frames();
  const native = renderNatively(script);
  expect(difference(decode(frames["frame00000.png"]), decode(native["frame00000.png"]))).toBeLessThanOrEqual(1);
  expect([...fonts]).not.toContain("NotoSansArabic-Medium");
});

test("a dropped font goes above an SVG that needs it, and a damaged one is named", async ({ studio }) => {
  await studio.start("size 320 180\n");
  const label = '<rect width="9" height="9" fill="teal"/><text y="30" font-family="Brand">Ice</text>';
  await studio.addFiles({ "a.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50">${label}</svg>` });
  await expect(studio.editor).toContainText(/background white.*color black.*draw a fit/);
  await studio.addFiles({ "brand.woff2": readFileSync("assets/fonts/Cousine-Regular.woff2") });
  await expect(studio.editor).toContainText(/use "brand.woff2" as brand.*use "a.svg"/);
  expect(await studio.printed('text-size "iiiWW" font brand size 100')).toMatch(/^300/);
  await studio.addFiles({ "broken.ttf": "not a font" });
  await expect(studio.log.locator(".error").last()).toContainText(/broken.ttf.*font/);
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("the offline store takes a font once it is used", async ({ studio, page }) => {
    const stored = async () => {
      const urls = await page.evaluate(async () => {
        const cache = await caches.open((await caches.keys())[0]);
        return (await cache.keys()).map((request) => request.url);
      });
      return urls.map(fontName).filter(Boolean).sort();
    };
    const { origin, stop } = await plainServer();
    await page.goto(`${origin}/class/flyby/`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    expect(await stored()).toEqual(["Inter-Medium"]);
    await studio.write('size 320 180\nshot one 2\ntext "שבתאי" size 500', 2);
    await expect.poll(stored).toEqual(["Inter-Medium", "NotoSansHebrew-Medium"]);
    const online = await studio.picture(0).then(litPixels);
    await studio.saved();
    stop();
    await page.reload();
    await expect.poll(() => studio.picture(0).then(litPixels)).toBe(online);
    await studio.write('size 320 180\nshot one 2\ntext "زحل"', 2);
    await expect(page.getByText(/font.*connection/).first()).toBeVisible();
  });
});
