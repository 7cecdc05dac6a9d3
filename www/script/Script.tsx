import { computed, effect, useSignal } from "@preact/signals";
import { FilePlus, Upload, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { ENTRY } from "../engine/files";
import { missingEntry } from "../live/folder";
import { IconButton } from "../parts/IconButton";
import { outline, ready, showsScript } from "../state";
import { wantedPlace } from "../viewer/notice";
import { edit } from "./editor";
import { addFiles, newScript, openPath, removeFile } from "./files";
import "./script.css";

/** More tabs than this are shown only on request. */
const MOST_TABS = 40;

/** An undo may take the open script away. */
const shownPath = computed(() =>
  outline.scripts.some(({ path }) => path === openPath.value) ? openPath.value : ENTRY,
);

effect(() => {
  if (!wantedPlace.value) return;
  openPath.value = wantedPlace.value.file;
  showsScript.value = true;
});

function Tab({ path, isScript }: { path: string; isScript: boolean }) {
  return (
    <li class={outline.error?.place?.file === path ? "faulty" : undefined}>
      <button disabled={!isScript} aria-current={path === shownPath.value} onClick={() => (openPath.value = path)}>
        {path}
      </button>
      {path !== ENTRY && <IconButton icon={X} label={`Remove ${path}`} onClick={() => void removeFile(path)} />}
    </li>
  );
}

export function Script() {
  const host = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const showsAll = useSignal(false);
  const scripts = outline.scripts
    .map((script) => script.path)
    .sort((a, b) => Number(b === ENTRY) - Number(a === ENTRY));
  const all = [...scripts, ...outline.others.map(([other]) => other)];
  // A file that is not text gets no editor, which would put its own text in the file's place.
  const path = ready.value && scripts.includes(shownPath.value) ? shownPath.value : undefined;
  useEffect(() => (host.current && path ? edit(host.current, path) : undefined), [host, path]);
  return (
    <section class="script panel" aria-label="Scripts">
      <header>
        <ul aria-label="Files">
          {all.slice(0, showsAll.value ? undefined : MOST_TABS).map((own, index) => (
            <Tab key={own} path={own} isScript={index < scripts.length} />
          ))}
          {all.length > MOST_TABS && !showsAll.value && (
            <li>
              <button onClick={() => (showsAll.value = true)}>{all.length - MOST_TABS} more…</button>
            </li>
          )}
        </ul>
        <IconButton icon={FilePlus} label="New script" onClick={() => void newScript()} />
        <IconButton icon={Upload} label="Add files" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void addFiles(currentTarget.files ?? []);
            currentTarget.value = "";
          }}
        />
      </header>
      {ready.value && !path && <p class="unopened">{missingEntry.value ?? outline.error?.message}</p>}
      <div ref={host} class="editor" />
    </section>
  );
}
