import { useSignal } from "@preact/signals";
import {
  CircleHelp,
  Download,
  FilePlus2,
  History,
  LayoutGrid,
  Link,
  PanelRight,
  Presentation,
  Redo2,
  Save,
  Undo2,
} from "lucide-preact";
import { perform } from "../console/entries";
import { Downloading } from "../download/Export";
import { download, progress } from "../download/job";
import { clients } from "../live/link";
import logo from "../logo.svg";
import { IconButton } from "../parts/IconButton";
import { dialog, outline, playing, presenting, ready, showsScript } from "../state";
import { copyLink, saveFile } from "../storage/opening";
import { type Status, kept, name, status } from "../storage/status";
import "./header.css";

const SAYINGS: Record<Status["kind"], string> = {
  nowhere: "",
  saving: "Saving…",
  browser: "Saved",
  folder: "Saved in its folder",
  elsewhere: "Open in another tab; edits here make a copy",
  failed: "Not saved",
};

function Name() {
  const { value: now } = status;
  /** The field may be blank for a moment, which a name may not. */
  const typed = useSignal<string>();
  function rename(text: string): void {
    typed.value = text;
    name.value = text.trim() || name.value;
  }
  return (
    <>
      <input
        class="name"
        aria-label="Name of the film"
        maxLength={100}
        readOnly={kept.value.place === "folder"}
        value={typed.value ?? name.value}
        onInput={({ currentTarget }) => rename(currentTarget.value)}
        onBlur={() => (typed.value = undefined)}
      />
      <span class={`status ${now.kind}`} role="status" aria-label="Saving" title={kept.value.trouble}>
        {SAYINGS[now.kind]}
        {now.kind === "failed" && `: ${now.cause}`}
      </span>
    </>
  );
}

function Undo() {
  const { can_undo, can_redo } = outline;
  return (
    <>
      <IconButton
        icon={Undo2}
        label="Undo"
        shortcut="Ctrl+Z"
        disabled={!can_undo}
        onClick={() => void perform("undo")}
      />
      <IconButton
        icon={Redo2}
        label="Redo"
        shortcut="Ctrl+Shift+Z"
        disabled={!can_redo}
        onClick={() => void perform("redo")}
      />
    </>
  );
}

function present(): void {
  presenting.value = true;
  playing.value = true;
}

function Connection() {
  const count = clients.value;
  if (count === undefined) return null;
  return (
    <span class={`connection ${count > 0 ? "on" : ""}`} role="status" aria-label="Listener">
      {count === 0 ? "Listening" : `Connected to ${count} ${count === 1 ? "program" : "programs"}`}
    </span>
  );
}

export function Header() {
  return (
    <header class="top">
      <h1>
        <img src={logo} alt="" width={26} height={26} />
        <span>Flyby</span>
      </h1>
      <button class="quiet" title="Films (Ctrl+O)" onClick={() => (dialog.value = "films")}>
        <LayoutGrid size={14} /> Films
      </button>
      <button class="quiet new" onClick={() => (dialog.value = "new")}>
        <FilePlus2 size={14} /> New
      </button>
      <Name />
      <Connection />
      <div role="group" aria-label="Film">
        <Undo />
        <IconButton icon={History} label="Earlier versions" onClick={() => (dialog.value = "versions")} />
        <IconButton icon={Save} label="Save a .flyby file" shortcut="Ctrl+S" onClick={() => void saveFile()} />
        <IconButton icon={Link} label="Copy a link" onClick={() => void copyLink()} />
        <IconButton icon={Presentation} label="Present" onClick={present} />
        <IconButton
          icon={PanelRight}
          label="Script and console"
          pressed={showsScript.value}
          onClick={() => (showsScript.value = !showsScript.value)}
        />
        <IconButton icon={CircleHelp} label="Help" shortcut="F1" onClick={() => (dialog.value = "help")} />
      </div>
      <button class="quiet credits" onClick={() => (dialog.value = "credits")}>
        Credits
      </button>
      <button class="quiet" disabled={!ready.value} onClick={() => (dialog.value = "export")}>
        Export
      </button>
      {progress.value ? (
        dialog.value !== "export" && <Downloading {...progress.value} />
      ) : (
        <>
          <button class="frames" disabled={!ready.value} onClick={() => void download({ format: "frames" })}>
            Download frames
          </button>
          <button class="primary" disabled={!ready.value} onClick={() => void download({ format: "video" })}>
            <Download size={15} />
            Download video
          </button>
        </>
      )}
    </header>
  );
}
