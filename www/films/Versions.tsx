// Earlier versions of the open film.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { ENTRY, textOf } from "../engine/files";
import { Dialog } from "../parts/Dialog";
import { type Version, listVersions, load } from "../storage/database";
import { restore } from "../storage/opening";
import { openId, saveNow } from "../storage/saving";
import { when } from "./Films";

const MOST_SHOWN_CHARACTERS = 50_000;

export function Versions() {
  const versions = useSignal<Version[]>([]);
  const chosen = useSignal<Version>();
  const text = useSignal("");

  async function choose(version?: Version): Promise<void> {
    chosen.value = version;
    const script = version && (await load(version.project, version.began))?.files.get(ENTRY);
    if (chosen.peek() === version) text.value = textOf(script)?.slice(0, MOST_SHOWN_CHARACTERS) ?? "";
  }

  useEffect(() => {
    void saveNow()
      .then(async () => (versions.value = await listVersions(openId() ?? "")))
      .then(([latest, earlier]) => choose(earlier ?? latest));
  }, []);

  const { value: version } = chosen;
  const tools = (
    <button disabled={!version || version === versions.value[0]} onClick={() => version && void restore(version.began)}>
      Restore this version
    </button>
  );
  return (
    <Dialog title="Earlier versions" tools={tools}>
      {!version && <p>This film has no edits yet.</p>}
      <div class="versions">
        <nav aria-label="Versions">
          {versions.value.map((own, index) => (
            <button key={own.began} class="quiet" aria-pressed={own === version} onClick={() => void choose(own)}>
              {index === 0 ? "Now" : when(own.updated)}
            </button>
          ))}
        </nav>
        <pre tabIndex={0}>{text.value}</pre>
      </div>
    </Dialog>
  );
}
