// Finds the manual's sections and the commands by everyday words.
import MiniSearch from "minisearch";
import { PAGES, REFERENCE } from "./manual";
import type { Topic } from "./topics";

const MOST_FOUND = 30;

/** Each line is words that a reader may mean the same by. The manual uses the first of them. */
const SYNONYMS = [
  "title text heading headline word label caption",
  "music song soundtrack audio mp3 sound",
  "narration voiceover microphone mic speak speech record",
  "video movie mp4 export youtube download",
  "photo photograph jpeg jpg image picture",
  "colour color recolour",
  "formula equation math maths latex",
  "graph chart plot curve diagram",
  "table spreadsheet excel csv",
  "dissolve crossfade transition blend",
  "shot scene slide",
  "delete remove erase",
  "duplicate copy clone",
  "turn rotate spin",
  "scale resize enlarge shrink bigger smaller",
  "key keyframe animate animation",
  "upright vertical portrait tiktok phone",
  "centre center",
  "font typeface",
  "molecule protein atom chemistry",
  "keyboard shortcut",
  "undo mistake",
].map((line) => line.split(" "));

const IDLE_WORDS = new Set(
  "a an the how do does can i my to of in on it is with for and what want make two".split(" "),
);

export interface Found {
  /** The page and the anchor on it. */
  id: string;
  heading: string;
  where: string;
  text: string;
}

const singular = (word: string) => word.toLowerCase().replace(/(?<=\p{L}{2}[^s])s$/u, "");

/** The words of some Markdown, without its marks, scripts and pictures. */
const plain = (markdown: string) =>
  markdown
    .replace(/```[^]*?```|!\[.*?\]\(.*?\)|\]\(.*?\)|[*`[|]|-{3,}/g, "")
    .replace(/\s+/g, " ")
    .trim();

export function searcher(topics: Topic[]): (query: string) => Found[] {
  const sections = [...PAGES.values()].flatMap(({ name, title, sections }) =>
    sections.map(({ heading, anchor, tokens }) => ({
      id: `${name}#${anchor}`,
      heading,
      where: title,
      text: plain(tokens.map(({ raw }) => raw).join("\n")),
    })),
  );
  const commands = topics.map(({ name, usage, help }) => ({
    id: `${REFERENCE}#${name}`,
    heading: name,
    where: usage ? "Command" : "Scheme procedure",
    text: help,
  }));
  const all = new Map([...sections, ...commands].map((found) => [found.id, found]));
  const index = new MiniSearch<Found>({ fields: ["heading", "where", "text"], processTerm: singular });
  index.addAll([...all.values()]);

  const [guides, reference] = [
    new Set(["tutorial", "by-hand"]),
    new Set([REFERENCE, "limits", "performance", "accuracy", "scheme-language"]),
  ];
  const weight = (id: string) =>
    guides.has(id.replace(/#.*/, "")) ? 1.5 : reference.has(id.replace(/#.*/, "")) ? 0.5 : 1;
  return (query) => {
    const typed = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const queries = typed
      .filter((word) => !IDLE_WORDS.has(word))
      .map(singular)
      .map((word) => {
        const others = SYNONYMS.filter((line) => line.includes(word))
          .flat()
          .filter((other) => other !== word);
        const alike = {
          queries: others,
          prefix: false,
          fuzzy: false,
          boostTerm: (_: string, place: number) => (place === 0 ? 0.6 : 0.15),
        };
        return { combineWith: "OR" as const, queries: [word, alike] };
      });
    const options = {
      boost: { heading: 5, where: 1.5 },
      prefix: true,
      fuzzy: (word: string) => (word.length > 5 ? 1 : false),
      boostDocument: weight,
    };
    const results = index.search({ combineWith: "OR", queries }, options);
    // Whoever types a command's own name finds it among the first.
    const ids = results.map(({ id }) => String(id));
    const named = `${REFERENCE}#${query.trim()}`;
    if (all.has(named)) ids.splice(query.includes("-") ? 0 : 2, 0, named);
    return [...new Set(ids)].slice(0, MOST_FOUND).flatMap((id) => all.get(id) ?? []);
  };
}
