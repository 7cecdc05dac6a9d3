// The manual inside the studio: its list of contents, a search, and the page that is being read.
import { signal, useComputed, useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { dialog } from "../state";
import { Guide } from "./Guide";
import { Reference } from "./Reference";
import { CHAPTERS, PAGES, REFERENCE } from "./manual";
import { type Found, searcher } from "./searching";
import { type Topic, topics } from "./topics";
import "./help.css";

const EXCERPT_LETTERS = 170;

/** A reader who closes the help to try a step finds the same place again. */
const place = signal({ page: "tutorial", anchor: "", scrolled: 0 });

function Results({ found }: { found: Found[] }) {
  if (found.length === 0) return <p role="status">Nothing mentions that. Try another word.</p>;
  return (
    <ul class="found" aria-label="Results">
      {found.map(({ id, heading, where, text }) => (
        <li key={id}>
          <a href={`#${id}`}>{heading}</a> <small>{where === heading ? "Guide" : where}</small>
          <p>{text.length > EXCERPT_LETTERS ? text.slice(0, EXCERPT_LETTERS).replace(/\s*\S*$/, "…") : text}</p>
        </li>
      ))}
    </ul>
  );
}

function Contents({ current }: { current: string | undefined }) {
  return (
    <nav aria-label="Contents">
      {Object.entries(CHAPTERS).map(([chapter, names]) => (
        <div key={chapter}>
          <h3>{chapter}</h3>
          {names.map((name) => (
            <a key={name} href={`#${name}#`} aria-current={name === current ? "page" : undefined}>
              {PAGES.get(name)?.title}
            </a>
          ))}
        </div>
      ))}
      <button class="quiet" onClick={() => (dialog.value = "credits")}>
        Credits
      </button>
    </nav>
  );
}

export function Help() {
  const all = useSignal<Topic[]>([]);
  const query = useSignal("");
  const search = useComputed(() => searcher(all.value));
  const reading = useRef<HTMLElement>(null);
  useEffect(() => void topics.peek().then((found) => (all.value = found)), [all]);

  const shown = place.value;
  const page = PAGES.get(shown.page);
  const words = query.value.trim();
  useLayoutEffect(() => {
    const section = [...(reading.current?.querySelectorAll<HTMLElement>("[data-anchor]") ?? [])].find(
      ({ dataset }) => dataset.anchor === shown.anchor,
    );
    reading.current?.scrollTo(0, words ? 0 : shown.scrolled || (section?.offsetTop ?? 0));
  }, [shown, words, all.value]);

  function go(address: string): void {
    const [, name, anchor = ""] = /^#([^#]*)#(.*)/.exec(address) ?? [];
    place.value = { page: name || shown.page, anchor, scrolled: 0 };
    query.value = "";
    reading.current?.focus();
  }
  function follow(event: MouseEvent): void {
    const address = (event.target as Element).closest("a")?.getAttribute("href");
    if (!address?.startsWith("#")) return;
    event.preventDefault();
    go(address);
  }

  const found = words ? search.value(words) : undefined;
  const tools = (
    <input
      type="search"
      aria-label="Search the help"
      placeholder="Search, such as for title, music or video"
      autofocus
      value={query.value}
      onInput={(event) => (query.value = event.currentTarget.value)}
      onKeyDown={({ key }) => key === "Enter" && found?.[0] && go(`#${found[0].id}`)}
    />
  );
  return (
    <Dialog title="Help" tools={tools}>
      <div class="help" onClick={follow}>
        <Contents current={found ? undefined : shown.page} />
        <article
          ref={reading}
          tabIndex={0}
          aria-label="Page"
          onScroll={({ currentTarget }) => !found && (shown.scrolled = currentTarget.scrollTop)}
        >
          {found ? (
            <Results found={found} />
          ) : shown.page === REFERENCE ? (
            <Reference topics={all.value} anchor={shown.anchor} />
          ) : (
            page && <Guide key={page.name} page={page} />
          )}
        </article>
      </div>
    </Dialog>
  );
}
