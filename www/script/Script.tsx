import { computed } from "@preact/signals";
import { FilePlus, Upload, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { ENTRY } from "../engine/project";
import { IconButton } from "../parts/IconButton";
import { outline, ready } from "../state";
import { edit } from "./editor";
import { addFiles, newScript, openPath, removeFile } from "./files";
import "./script.css";

/** An undo may take the open script away. */
const shownPath = computed(() =>
  outline.value.scripts.some(({ path }) => path === openPath.value) ? openPath.value : ENTRY,
);

function Tab({ path, isScript }: { path: string; isScript: boolean }) {
  return (
    <li class={outline.value.error?.place?.file === path ? "faulty" : undefined}>
      <button disabled={!isScript} aria-current={path === shownPath.value} onClick={() => (openPath.value = path)}>
        {path}
      </button>
      {path !== ENTRY && <IconButton icon={X} label={`Remove ${path}`} onClick={() => void removeFile(path)} />}
    </li>
  );
}

export function Script() {
  const [host, picker] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  const path = ready.value ? shownPath.value : undefined;
  useEffect(() => (host.current && path ? edit(host.current, path) : undefined), [host, path]);
  const scripts = outline.value.scripts.map((it) => it.path).sort((a, b) => Number(b === ENTRY) - Number(a === ENTRY));
  return (
    <section class="script panel" aria-label="Scripts">
      <header>
        <ul aria-label="Files">
          {scripts.map((it) => (
            <Tab key={it} path={it} isScript />
          ))}
          {outline.value.others.map(([it]) => (
            <Tab key={it} path={it} isScript={false} />
          ))}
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
      <div ref={host} class="editor" />
    </section>
  );
}
