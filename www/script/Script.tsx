import { FilePlus } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { IconButton } from "../parts/IconButton";
import { outline, ready } from "../state";
import { edit } from "./editor";
import { addFiles, openPath } from "./files";
import "./script.css";

export function Script() {
  const [host, picker] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  const path = ready.value ? openPath.value : undefined;
  useEffect(() => (host.current && path ? edit(host.current, path) : undefined), [host, path]);
  const { scripts, others } = outline.value;
  return (
    <section class="script panel" aria-label="Scripts">
      <header>
        <nav aria-label="Files">
          {scripts.map((it) => (
            <button key={it.path} aria-current={it.path === path} onClick={() => (openPath.value = it.path)}>
              {it.path}
            </button>
          ))}
          {others.map((other) => (
            <span key={other}>{other}</span>
          ))}
        </nav>
        <IconButton icon={FilePlus} label="Add files" onClick={() => picker.current?.click()} />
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
