import { Download, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import credits from "../../assets/CREDITS.md?raw";
import logo from "../logo.svg";
import { IconButton } from "../parts/IconButton";
import { ready } from "../state";
import { type Progress, downloadFrames, progress } from "./download";
import "./header.css";

function Downloading({ done, frames, started, cancel }: Progress) {
  const left = Math.ceil((((performance.now() - started) / done) * (frames - done)) / 1000);
  return (
    <div class="downloading">
      <span>
        {done} of {frames}
        {done > 2 && ` · ${left < 100 ? `${left} s` : `${Math.round(left / 60)} min`} left`}
      </span>
      <progress aria-label="Download progress" value={done} max={frames} />
      <button onClick={cancel}>Cancel</button>
    </div>
  );
}

function Credits() {
  const dialog = useRef<HTMLDialogElement>(null);
  const lines = credits.split("\n").slice(1).filter(Boolean);
  return (
    <>
      <button class="quiet" onClick={() => dialog.current?.showModal()}>
        Credits
      </button>
      <dialog ref={dialog} aria-label="Credits">
        <header>
          <h2>Credits</h2>
          <IconButton icon={X} label="Close" onClick={() => dialog.current?.close()} />
        </header>
        <div class="credits">
          {lines.map((line) =>
            line.startsWith("#") ? <h3 key={line}>{line.slice(3)}</h3> : <p key={line}>{line.replace(/^- |`/g, "")}</p>,
          )}
        </div>
      </dialog>
    </>
  );
}

export function Header() {
  return (
    <header class="top">
      <h1>
        <img src={logo} alt="" width={26} height={26} />
        Flyby
      </h1>
      {progress.value && <Downloading {...progress.value} />}
      <Credits />
      <button class="primary" disabled={!ready.value || !!progress.value} onClick={() => void downloadFrames()}>
        <Download size={15} />
        Download frames
      </button>
    </header>
  );
}
