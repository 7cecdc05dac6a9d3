// The film's cels and the user's own, in the lists that the slashes in their names make.
import { useSignal } from "@preact/signals";
import { BookmarkPlus, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { CelPreview } from "../../pkg/flyby";
import { word } from "../console/entries";
import { describe } from "../engine/helper";
import { Dialog } from "../parts/Dialog";
import { IconButton } from "../parts/IconButton";
import { singly } from "../parts/drag";
import { dialog, project } from "../state";
import { keepPersonal, listPersonal, removePersonal } from "./personal";
import { chosen, onSheet, sheet, speller, target, unused } from "./sheet";

interface ListProps {
  pictures: CelPreview[];
  depth: number;
  tool: (picture: CelPreview) => ComponentChildren;
}

/** An icon that is smaller than this is enlarged to be seen. */
const LEAST_SIZE = 100;

async function place({ lines, size }: CelPreview): Promise<void> {
  dialog.value = undefined;
  // A cel that only happens to be in the frame, such as a dropped SVG, is no place for a copy: it starts a sequence.
  if (sheet.peek()?.frame === undefined) chosen.value ??= unused("drawing");
  await onSheet(() =>
    target(true)(`push\nscale ${speller().length(size > 0 && size < LEAST_SIZE ? 400 / size : 1)}\n${lines}\npop`),
  );
}

function List({ pictures, depth, tool }: ListProps) {
  const folder = ({ name }: CelPreview) => name.split("/").slice(0, -1)[depth];
  const folders = [...new Set(pictures.map(folder))].filter((name) => name !== undefined);
  return (
    <>
      <ul class="cards pictures">
        {pictures
          .filter((picture) => folder(picture) === undefined)
          .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }))
          .map((picture) => (
            <li key={picture.name}>
              <button
                class="card"
                aria-label={picture.name}
                title="Copy it into the drawing"
                onClick={singly(() => place(picture))}
              >
                <img src={`data:image/svg+xml,${encodeURIComponent(picture.svg)}`} alt="" />
                <b>{picture.name.split("/").at(-1)}</b>
              </button>
              {tool(picture)}
            </li>
          ))}
      </ul>
      {folders.map((name) => (
        <details key={name} open>
          <summary>{name}</summary>
          <List pictures={pictures.filter((picture) => folder(picture) === name)} depth={depth + 1} tool={tool} />
        </details>
      ))}
    </>
  );
}

export function Library() {
  const search = useSignal("");
  const own = useSignal<CelPreview[]>([]);
  const personal = useSignal<CelPreview[]>([]);
  const trouble = useSignal("");
  const wanted = search.value.trim();
  const after = (change: Promise<unknown>) => {
    change.then(listPersonal).then(
      (found) => (personal.value = found),
      (error: unknown) => (trouble.value = `Your library cannot be reached: ${describe(error)}`),
    );
  };
  useEffect(() => after(Promise.resolve()), []);
  useEffect(() => void project.ask("cels", { word: wanted }).then((all) => (own.value = all)), [wanted, own]);

  function keep(picture: CelPreview): void {
    const name = prompt("Keep it under this name; slashes make lists", picture.name)?.trim();
    if (name && (!personal.value.some((kept) => kept.name === name) || confirm(`Replace ${word(name)}?`)))
      after(keepPersonal({ ...picture, name }));
  }
  const discard = (name: string) => confirm(`Delete ${word(name)} from your library?`) && after(removePersonal(name));
  const tools = (
    <input
      type="search"
      aria-label="Search the library"
      placeholder="Search"
      onInput={(event) => (search.value = event.currentTarget.value)}
    />
  );
  return (
    <Dialog title="Library" tools={tools}>
      <h3>In this film</h3>
      {own.value.length === 0 && <p>Every cel that you draw or bring in is listed here.</p>}
      <List
        pictures={own.value}
        depth={0}
        tool={(picture) => (
          <IconButton icon={BookmarkPlus} label={`Keep ${picture.name}`} onClick={() => keep(picture)} />
        )}
      />
      <h3>Yours, for any film in this browser</h3>
      {(trouble.value || personal.value.length === 0) && (
        <p>{trouble.value || "Keep a cel here with its bookmark button."}</p>
      )}
      <List
        pictures={personal.value.filter(({ name }) => name.toLowerCase().includes(wanted.toLowerCase()))}
        depth={0}
        tool={({ name }) => <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => discard(name)} />}
      />
    </Dialog>
  );
}
