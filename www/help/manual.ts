// The manual's pages, cut into sections, with the pictures and sample files that they name.
import { type Token, marked } from "marked";
import { ENTRY, encode } from "../engine/files";

const DOCS = "../../docs/";
const TEXTS = import.meta.glob<string>(["../../docs/*.md", "!**/architecture.md"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const PICTURES = import.meta.glob<string>(["../../docs/pictures/*.webp", "!**/opening.webp"], {
  query: "?url",
  import: "default",
  eager: true,
});
const SAMPLES = import.meta.glob<string>("../../docs/samples/*", { query: "?url", import: "default", eager: true });

export const REFERENCE = "commands";

/** The pages in the order of the list of contents. */
export const CHAPTERS: Record<string, string[]> = {
  "Getting started": ["tutorial", "by-hand", "studio", "projects", "language"],
  "Words and diagrams": ["text-and-art", "things", "graphs", "timing"],
  "Space and 3D": ["space", "earth", "sky", "missions", "solids", "light", "models", "molecules", "dna"],
  Cartoons: ["drawing", "inbetweens", "workshop"],
  "Sound and video": ["voice", "production", "controls"],
  Programming: ["scheme", "live", "embedding"],
  Reference: [REFERENCE, "scheme-language", "command-line", "graphics-card", "limits", "accuracy", "performance"],
};

export interface Section {
  heading: string;
  /** What a link to it ends in. */
  anchor: string;
  tokens: Token[];
}

export interface Page {
  name: string;
  title: string;
  sections: Section[];
}

/** A heading's anchor, as GitHub makes it, so that the same links work there. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} -]/gu, "")
    .replaceAll(" ", "-");

function pageOf(name: string, text: string): Page {
  const sections: Section[] = [];
  for (const token of marked.lexer(text)) {
    if (token.type === "heading") {
      const heading = String(token.text).replaceAll("`", "");
      sections.push({ heading, anchor: anchorOf(heading), tokens: [] });
    } else if (token.type !== "space") sections.at(-1)?.tokens.push(token);
  }
  // The entries of the reference come from the registry instead, which also knows the commands that a film defines.
  if (name === REFERENCE) return { name, title: "Commands", sections: sections.slice(1, 2) };
  return { name, title: sections[0]?.heading ?? name, sections };
}

export const PAGES = new Map(
  Object.entries(TEXTS).map(([path, text]) => {
    const name = path.slice(DOCS.length, -".md".length);
    return [name, pageOf(name, text)];
  }),
);

export const pictureAt = (path: string): string | undefined => PICTURES[DOCS + path];

/** A script with the sample files that it names. */
export async function filesOf(script: string): Promise<Record<string, Uint8Array>> {
  const samples = Object.entries(SAMPLES).map(([path, address]) => [path.replace(/.*\//, ""), address] as const);
  const named = samples.filter(([name]) => script.includes(`"${name.replace(/\..*/, "")}.`));
  const fetched = named.map(
    async ([name, address]) => [name, new Uint8Array(await (await fetch(address)).arrayBuffer())] as const,
  );
  return { ...Object.fromEntries(await Promise.all(fetched)), [ENTRY]: encode(script) };
}
