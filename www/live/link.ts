// The link to the local server, which the page has only if it was opened with that server's token.
import { signal } from "@preact/signals";
import type { State, ToPage } from "../../server/messages";
import { say } from "../console/log";
import { latestOnly } from "../engine/latest";
import { recall, remember } from "../parts/remembered";
import { follow, leave, synchronise } from "./folder";
import { answer } from "./listener";

const PREFIX = "#token=";
const TAKEN_OVER = 4001;

/** How many programs are connected, if the listener is on. */
export const clients = signal<number>();

const sync = latestOnly(synchronise);

function connect(token: string, opened: Promise<unknown>): Promise<State | undefined> {
  const socket = new WebSocket(`ws://${location.host}/live/?${new URLSearchParams({ token }).toString()}`);
  let isKnown = false;
  return new Promise((greeted) => {
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as ToPage;
      if (message.kind === "state") {
        clients.value = message.clients;
        isKnown = true;
        greeted(message);
      } else if (message.kind === "changed") void sync(undefined);
      else
        void opened.then(async () => socket.send(JSON.stringify({ id: message.id, ...(await answer(message.lines)) })));
    };
    socket.onclose = ({ code }) => {
      const cause = code === TAKEN_OVER ? "Another tab has the server now" : "The server has stopped";
      say("note", isKnown ? `${cause}.` : "The server refused this page's token; open the address that it printed.");
      if (!isKnown) remember("token", "", "sessionStorage");
      clients.value = undefined;
      void leave();
      greeted(undefined);
    };
  });
}

/** Opens the server's folder if it has one, or else calls `openOther`. */
export async function openLinked(openOther: () => Promise<void>): Promise<void> {
  addEventListener("hashchange", () => location.hash.startsWith(PREFIX) && location.reload());
  const given = location.hash.startsWith(PREFIX) && location.hash.slice(PREFIX.length);
  if (given) {
    remember("token", given, "sessionStorage");
    history.replaceState(null, "", location.pathname + location.search);
  }
  const token = given || recall("token", "sessionStorage");
  let ready = (): void => undefined;
  const state = token ? await connect(token, new Promise<void>((done) => (ready = done))) : undefined;
  if (!token || !state?.folder || !(await follow(state.folder, token, () => void sync(undefined)))) await openOther();
  ready();
}
