// What the server and the page say to each other over the WebSocket.

export interface State {
  kind: "state";
  /** The name of the project's folder, if there is one. */
  folder: string | undefined;
  /** How many programs are connected, if the listener is on. */
  clients: number | undefined;
}

export type ToPage = State | { kind: "changed" } | { kind: "lines"; id: number; lines: string[] };

export interface Answer {
  id: number;
  /** The text is for the client, and ready to send. */
  text: string;
  /** The start of an entry that needs more lines. */
  rest: string;
}

export interface Listing {
  files: [path: string, version: string, size: number][];
  /** The paths of symbolic links, which are not followed. */
  links: string[];
}
