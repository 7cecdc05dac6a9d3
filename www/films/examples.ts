// The example films.
import { ENTRY, type Files, encode } from "../engine/files";

const FOLDER = "../../assets/films/";
const SCRIPTS = import.meta.glob<string>("../../assets/films/**/*.{fly,scm,svg,csv,srt,vtt}", {
  query: "?raw",
  import: "default",
  eager: true,
});
const THUMBNAILS = import.meta.glob<string>("../../assets/films/thumbnails/*.jpg", {
  query: "?url",
  import: "default",
  eager: true,
});

export interface Example {
  id: string;
  name: string;
  about: string;
  thumbnail: string | undefined;
  files: Files;
}

/** A film is `ID.fly`, or the folder `ID/`. */
function example(id: string, name: string, about: string): Example {
  const files = new Map<string, Uint8Array>();
  for (const [path, text] of Object.entries(SCRIPTS)) {
    if (path === `${FOLDER}${id}.fly`) files.set(ENTRY, encode(text));
    if (path.startsWith(`${FOLDER}${id}/`)) files.set(path.slice(FOLDER.length + id.length + 1), encode(text));
  }
  return { id, name, about, thumbnail: THUMBNAILS[`${FOLDER}thumbnails/${id}.jpg`], files };
}

export const FIRST_EXAMPLE = example("saturn", "Saturn", "Voyager 2's approach, as it happened");

export const EXAMPLES = [
  FIRST_EXAMPLE,
  example("tour", "Tour", "A minute from planets to molecules"),
  example("voyager", "Voyager 2", "The craft at Saturn, and through the ring plane"),
  example("eclipse", "Eclipse", "2017, from space and from the ground"),
  example("io", "Io's shadow", "A transit of Jupiter"),
  example("world", "Ringed world", "An orbit camera, and knobs to turn"),
  example("replication", "Replication", "DNA copies itself, and mends a mistake"),
  example("helix", "Helix", "A turning molecule, in three styles"),
  example("kepler", "Kepler's second law", "Swept areas, a live graph and a formula, in 30 lines"),
  example("planets", "The planets in numbers", "Charts from a CSV file"),
  example("seasons", "Why summer?", "An upright clip with subtitles in two languages"),
  example("launch", "Launch", "An SVG with moving parts, and words in many scripts"),
  example("stroll", "Stroll", "A drawn walk cycle, from five keys"),
  example("metamorphosis", "Metamorphosis", "Filled drawings that change shape"),
  example("inbetweens", "Inbetweens", "The classic rule beside the default"),
  example("walker", "Walker", "A jointed figure, built from objects"),
  example("teapot", "Teapot", "Soft shadows and depth of field"),
  example("herschel", "Herschel", "A flight over a crater, carved by commands"),
  example("sail", "Sail", "Patches to reshape, and controls for an audience"),
  example("bounce", "Bounce", "Keys, laws and curves"),
  example("moons", "Jupiter's moons", "A shot list in Scheme"),
];

export const EMPTY: Files = new Map([[ENTRY, encode("size 1920 1080\nfps 24\n\nshot one 96\n")]]);
