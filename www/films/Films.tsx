// The gallery: the user's own films, and the examples.
import { useSignal } from "@preact/signals";
import { FolderOpen, Plus, Trash2 } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { describe } from "../engine/helper";
import { Dialog } from "../parts/Dialog";
import { IconButton } from "../parts/IconButton";
import { dialog } from "../state";
import { type Stored, listProjects, thumbnailOf } from "../storage/database";
import { openExample, openFile, openStored } from "../storage/opening";
import { deleteFilm, openId, saveNow } from "../storage/saving";
import { EXAMPLES } from "./examples";
import "./films.css";

export const when = (time: number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

interface CardProps {
  name: string;
  about: string;
  thumbnail: string | undefined;
  open: () => Promise<unknown>;
}

export function Card({ name, about, thumbnail, open }: CardProps) {
  return (
    <button class="card" title={about} onClick={() => void open()}>
      {thumbnail ? <img src={thumbnail} alt="" loading="lazy" /> : <span class="blank" />}
      <b>{name}</b>
      <small>{about}</small>
    </button>
  );
}

function Examples() {
  return (
    <ul class="cards" aria-label="Examples">
      {EXAMPLES.map((example) => (
        <li key={example.id}>
          <Card {...example} open={() => openExample(example)} />
        </li>
      ))}
    </ul>
  );
}

function Own({ film: { id, name, updated }, removed }: { film: Stored; removed: () => void }) {
  const thumbnail = useSignal<string>();
  useEffect(() => {
    void thumbnailOf(id).then(
      (png) => (thumbnail.value = png && URL.createObjectURL(new Blob([png as Uint8Array<ArrayBuffer>]))),
    );
    return () => URL.revokeObjectURL(thumbnail.peek() ?? "");
  }, [id, thumbnail]);
  const discard = () => confirm(`Delete "${name}" and all its versions?`) && void deleteFilm(id).then(removed);
  return (
    <li>
      <Card
        name={name}
        about={id === openId() ? "Open now" : when(updated)}
        thumbnail={thumbnail.value}
        open={() => openStored(id)}
      />
      {id !== openId() && <IconButton icon={Trash2} label={`Delete ${name}`} onClick={discard} />}
    </li>
  );
}

export function Films() {
  const own = useSignal<Stored[]>([]);
  const trouble = useSignal("");
  const picker = useRef<HTMLInputElement>(null);
  const list = () => {
    saveNow()
      .then(listProjects)
      .then(
        (found) => (own.value = found),
        (error: unknown) => (trouble.value = `Your films cannot be listed: ${describe(error)}`),
      );
  };
  useEffect(list, []);
  const tools = (
    <>
      <button onClick={() => (dialog.value = "new")}>
        <Plus size={14} /> New film
      </button>
      <button onClick={() => picker.current?.click()}>
        <FolderOpen size={14} /> Open a .flyby file
      </button>
      <input
        ref={picker}
        type="file"
        accept=".flyby,.zip"
        hidden
        onChange={({ currentTarget }) => currentTarget.files?.[0] && void openFile(currentTarget.files[0])}
      />
    </>
  );
  return (
    <Dialog title="Films" tools={tools}>
      <h3>Yours, in this browser</h3>
      {own.value.length === 0 && <p>{trouble.value || "A film is kept here from its first edit."}</p>}
      <ul class="cards" aria-label="Your films">
        {own.value.map((film) => (
          <Own key={film.id} film={film} removed={list} />
        ))}
      </ul>
      <h3>Examples</h3>
      <Examples />
    </Dialog>
  );
}
