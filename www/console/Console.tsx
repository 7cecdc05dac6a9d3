import { useLayoutEffect, useRef } from "preact/hooks";

import { insertion, locateInsertion, shot } from "../state";
import { Prompt, submit } from "./Prompt";
import { Tree } from "./Tree";
import { log } from "./log";
import "./console.css";

const FIRST_STEPS = [
  'show saturn from mimas on "Aug 28 1981"',
  "key fov 0 80\nkey fov 239 30",
  "(map square '(1 2 3))",
  "help",
];

/** Where entries are written. */
function Target() {
  if (!shot.value) return null;
  const { name, layers } = shot.value;
  return (
    <label class="target">
      writes to
      <select
        aria-label="Layer for new entries"
        value={insertion.value.layer}
        onChange={(event) => void locateInsertion(event.currentTarget.selectedIndex)}
      >
        {Array.from({ length: layers }, (_, index) => (
          <option key={index} value={index}>
            {name}, layer {index + 1}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Console() {
  const lines = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => lines.current?.scrollTo({ top: log.value.length > 0 ? lines.current.scrollHeight : 0 }),
    [log.value],
  );
  return (
    <section class="console panel" aria-label="Console">
      <header>
        <h2>Console</h2>
        <Target />
      </header>
      <div ref={lines} class="log" role="log" tabIndex={0}>
        <div class="welcome">
          <p>Each click and drag writes a line of the script, and shows it here. You can type lines too. Try:</p>
          {FIRST_STEPS.map((entry) => (
            <button key={entry} onClick={() => submit(entry)}>
              {entry}
            </button>
          ))}
        </div>
        {log.value.map(({ id, kind, text }) =>
          kind === "tree" ? (
            <Tree key={id} text={text} />
          ) : (
            <pre key={id} class={kind}>
              {text}
            </pre>
          ),
        )}
      </div>
      <Prompt />
    </section>
  );
}
