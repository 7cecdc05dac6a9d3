// Plays a Flyby film in a canvas of any page.

/** A script; the bytes of a `.flyby` file; or a project's files by path, with `film.fly` among them. */
export type Film = string | Blob | ArrayBuffer | Uint8Array | Record<string, string | Uint8Array>;

export interface PlayerOptions {
  /** Whether it starts at once. The default is true. */
  autoplay?: boolean;
  /** Whether it goes round. The default is true. */
  loop?: boolean;
  /** Whether it starts silent. The default is false, but a browser plays no sound before the first click or key. */
  muted?: boolean;
  /** Puts controls after the canvas: play, pause, position and mute; the film's own sliders and buttons; or with true, both. */
  controls?: boolean | "transport" | "film";
  /** What paints its frames. The default, "auto", takes a graphics card that passes a test, and never a software adapter. */
  renderer?: "auto" | "gpu" | "cpu";
  /** Called for each frame that is shown. */
  onFrame?: (frame: number) => void;
  /** Called if a frame cannot be rendered in playback, which then stops. The default is `reportError`. */
  onError?: (error: Error) => void;
}

/** Its calls act in the order that they are made, whether or not each is waited for. */
export interface Player {
  readonly frames: number;
  readonly fps: number;
  /** The frame that is shown, from 0. */
  readonly frame: number;
  readonly playing: boolean;
  /** What has painted the frame that is shown. */
  readonly renderer: "gpu" | "cpu";
  muted: boolean;
  play(): void;
  pause(): void;
  /** Resolves when that frame is on the canvas, or that of a later seek. */
  seek(frame: number): Promise<void>;
  /** Runs a console entry, such as `adjust fov 30`, and gives what it prints. A mistake rejects. */
  command(entry: string): Promise<string>;
  /** Stops the player's workers and its sound, and takes its controls away. */
  close(): void;
}

/** Resolves when the first frame is on the canvas. A mistake in the film rejects, with its place and cause. */
export declare function createPlayer(canvas: HTMLCanvasElement, film: Film, options?: PlayerOptions): Promise<Player>;
