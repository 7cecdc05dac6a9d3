// The studio's own workers without its panels, so that the time is the engine's.
import { fetchAsset } from "../../www/engine/assets";
import { Pool } from "../../www/engine/pool";
import { Project } from "../../www/engine/project";
import { agreement, onCard } from "./card";
import { type Likeness, SIDE, inThree, likeness, panorama } from "./likeness";
import { type Sent, decode, open } from "./sent";
import { three } from "./three";

/** For each round, the milliseconds to evaluate a frame, render it at full size or this high, and get its pixels to the page. */
async function render(files: Sent, workers: number, rounds: number, high?: number): Promise<number[]> {
  const project = await open(files);
  const pool = new Pool(workers, (id) => fetchAsset([project], id));
  const { frames, error, ...film } = project.outline.peek();
  const [width, height] = high ? [Math.round((high * film.width) / film.height), high] : [film.width, film.height];
  if (error) throw new Error(error.full);

  async function round(count: number): Promise<number> {
    const started = performance.now();
    let next = 0;
    const work = async () => {
      while (next < count) {
        const frame = Math.floor((next++ * frames) / count);
        pool.recycle(await pool.whole({ passes: await project.ask("passes", { frame }), width, height }));
      }
    };
    await Promise.all(Array.from({ length: workers + 1 }, work));
    return (performance.now() - started) / count;
  }

  // The first round decodes the maps, and the second tells how many frames make a round of about two seconds.
  await round(4 * workers);
  const most = Math.max(12, Math.floor(frames / workers / 2));
  const count = 2 * workers * Math.min(most, Math.ceil(1000 / workers / (await round(4 * workers))));
  const times = [];
  for (let index = 0; index < rounds; index++) times.push(await round(count));
  pool.close();
  project.close();
  return times;
}

/**
 * For each round, the milliseconds that one worker takes for a frame whole, and then in the strips that so many workers
 * would share. Each is another frame, so that none has been prepared already.
 */
async function strips(files: Sent, sharers: number, rounds: number): Promise<[number, number][]> {
  const project = await open(files);
  const pool = new Pool(1, (id) => fetchAsset([project], id));
  const size = { width: 1280, height: 720 };
  async function time(frame: number, count: number): Promise<number> {
    const picture = { passes: await project.ask("passes", { frame }), ...size };
    const started = performance.now();
    await (count === 1 ? pool.whole(picture) : pool.shared(picture, undefined, count));
    return performance.now() - started;
  }
  await time(0, 1);
  const times: [number, number][] = [];
  for (let round = 0; round < rounds; round++) {
    const frame = 10 + 4 * round;
    times.push([await time(frame, 1), await time(frame + 1, sharers)]);
  }
  pool.close();
  project.close();
  return times;
}

/** For each round, the milliseconds that a console entry takes in a project. */
async function enter(files: Sent, entry: string, rounds: number): Promise<number[]> {
  const project = await open(files);
  const times = [] as number[];
  for (let index = 0; index <= rounds; index++) {
    const started = performance.now();
    const outcome = await project.ask("command", { entry, playhead: 0 });
    if (outcome.kind !== "done") throw new Error(JSON.stringify(outcome));
    times.push(performance.now() - started);
  }
  return times.slice(1);
}

/** For each script but the first, the milliseconds to evaluate a frame for the first time. */
async function first(scripts: string[], frame: number): Promise<number[]> {
  const project = await open([["film.fly", ""]]);
  const times = [] as number[];
  for (const script of scripts) {
    await project.write([["film.fly", decode(script)]]);
    const started = performance.now();
    await project.ask("passes", { frame });
    times.push(performance.now() - started);
  }
  return times.slice(1);
}

/** The milliseconds to evaluate each of 60 frames, from the last back to the first. */
async function seek(script: string): Promise<number[]> {
  const project = await open([["film.fly", script]]);
  const times = [] as number[];
  const { frames } = project.outline;
  for (let index = 60; index > 0; index--) {
    const started = performance.now();
    await project.ask("passes", { frame: Math.floor(((frames - 1) * index) / 60) });
    times.push(performance.now() - started);
  }
  return times;
}

/** Adds a model to the page as Flyby draws it and as three.js does. A panorama casts no shadows in three.js. */
async function beside(model: string, sent: Sent): Promise<Likeness> {
  const files = new Map(sent.map(([path, text]) => [path, decode(text)]));
  const sky = await panorama();
  const [theirs, camera] = await inThree(model, files, sky);
  const script = `background none\nuse "${model}" as model\nuse "sky.hdr" as wood\n${camera}
    samples 1\nlight sky image wood shadows off\ndraw model clip none lights off`;
  const project = new Project();
  await project.open(new Map([...files, ["sky.hdr", sky], ["film.fly", new TextEncoder().encode(script)]]));
  const pool = new Pool(1, (id) => fetchAsset([project], id));
  const { image } = await pool.whole({ passes: await project.ask("passes", { frame: 0 }), width: SIDE, height: SIDE });
  pool.close();
  project.close();
  document.body.style.cssText = "margin: 0; background: #39404d; line-height: 0";
  for (const picture of [image, theirs]) {
    const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
    document.body.appendChild(canvas).getContext("2d")?.putImageData(picture, 0, 0);
  }
  return likeness(image, theirs);
}

const bench = { render, onCard, agreement, strips, enter, first, seek, three, beside };
declare global {
  interface Window {
    bench: typeof bench;
  }
}
window.bench = bench;
