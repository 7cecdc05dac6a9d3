// One page of the manual.
import { Marked, type Token, type Tokens } from "marked";
import { Example } from "./Example";
import { PAGES, type Page, type Section, pictureAt } from "./manual";

/** The scripts of the other pages are only parts of one. */
const hasWholeScripts = (page: Page) =>
  !["tutorial", "studio", "command-line", "scheme-language", "limits", "live", "embedding"].includes(page.name);

/** A link to another page has that page and its anchor after a #, and Help follows it. */
const markdown = new Marked({
  renderer: {
    link({ href, tokens }) {
      const words = this.parser.parseInline(tokens);
      const [, page = "", anchor = ""] = /^(?:([\w-]+)\.md)?(?:#(.*))?$/.exec(href) ?? [];
      if (href.startsWith("https:")) return `<a href="${href}" target="_blank" rel="noreferrer">${words}</a>`;
      return href.startsWith("#") || PAGES.has(page) ? `<a href="#${page}#${anchor}">${words}</a>` : words;
    },
    image: ({ href, text }) =>
      Object.assign(document.createElement("img"), { loading: "lazy", src: pictureAt(href) ?? "", alt: text })
        .outerHTML,
  },
});

/** The picture that a paragraph consists of, if it was rendered from the script before it. */
function renderedPicture(token: Token | undefined): Tokens.Image | undefined {
  const [first] = token?.type === "paragraph" ? (token.tokens ?? []) : [];
  return first?.type === "image" && /^Frames? /.test(String(first.title)) ? (first as Tokens.Image) : undefined;
}

function Blocks({ page, section: { heading, tokens } }: { page: Page; section: Section }) {
  const isScript = (token: Token | undefined, next: Token | undefined) =>
    token?.type === "code" && !token.lang && (hasWholeScripts(page) || !!renderedPicture(next));
  return tokens.map((token, index) => {
    const [before, next] = [tokens[index - 1], tokens[index + 1]];
    if (renderedPicture(token) && isScript(before, token)) return null;
    // The manual is part of the studio, so its markup can be trusted.
    if (!isScript(token, next))
      return <div key={index} dangerouslySetInnerHTML={{ __html: markdown.parser([token]) }} />;
    const image = renderedPicture(next);
    const picture = image && { address: pictureAt(image.href) ?? "", description: image.text };
    return <Example key={index} script={`${(token as Tokens.Code).text}\n`} title={heading} picture={picture} />;
  });
}

export function Guide({ page }: { page: Page }) {
  return page.sections.map((section) => {
    const Heading = section.heading === page.title ? "h3" : "h4";
    return (
      <section key={section.anchor} data-anchor={section.anchor}>
        <Heading>{section.heading}</Heading>
        <Blocks page={page} section={section} />
      </section>
    );
  });
}
