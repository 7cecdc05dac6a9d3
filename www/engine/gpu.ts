// The graphics card: its worker is started on first use, and is given up at its first fault.
import { signal } from "@preact/signals";
import { type Remote, proxy } from "comlink";
import type { GpuApi } from "./gpu.worker";
import { Helper, Stopped, describe } from "./helper";
import type { Bytes, Picture } from "./render.worker";

export type GpuState =
  | { kind: "idle" | "starting" }
  | { kind: "ready"; name: string }
  /** The cause is a clause, such as "its device was lost". One that `wasReady` has failed at work. */
  | { kind: "unusable"; cause: string; wasReady: boolean };

interface Wishes {
  /** A software adapter will do, and so will pictures that have to be read back. */
  takesAny: boolean;
  /** Its pictures are to be shown. */
  presents: boolean;
}

/** Asks without loading anything. The error says why no adapter will do. */
export async function adapterName(takesAny: boolean): Promise<string> {
  if (!("gpu" in navigator)) {
    throw new Error(isSecureContext ? "this browser has no WebGPU" : "WebGPU needs HTTPS or localhost");
  }
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("the browser offers no adapter");
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  if (isFallbackAdapter && !takesAny) throw new Error("the browser offers only a software adapter");
  const name = description || [vendor, architecture].join(" ").trim() || "unnamed";
  return isFallbackAdapter ? `${name}, in software` : name;
}

export class Gpu {
  readonly state = signal<GpuState>({ kind: "idle" });
  #helper?: Helper<GpuApi>;
  #started?: Promise<void>;
  #isClosed = false;
  /** The frames of a download take turns, since the card holds the sums of one. */
  #saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly fetchAsset: (id: string) => Promise<Uint8Array>,
    private readonly wishes: Wishes,
  ) {}

  async #hire(presents: boolean): Promise<void> {
    if (this.#isClosed) throw new Stopped("it was closed");
    this.#helper?.stop(new Stopped("It was replaced."));
    const worker = new Worker(new URL("./gpu.worker.ts", import.meta.url), { type: "module", name: "gpu" });
    this.#helper = new Helper<GpuApi>(worker, (remote) => remote.start(proxy(this.fetchAsset), presents));
    await this.#helper.ask(() => Promise.resolve());
  }

  async #start(): Promise<void> {
    const { takesAny, presents } = this.wishes;
    this.state.value = { kind: "starting" };
    const name = await adapterName(takesAny);
    await this.#hire(presents).catch((error: unknown) => {
      // Some browsers paint with WebGPU and cannot present with it.
      if (presents && takesAny) return this.#hire(false);
      throw error;
    });
    this.state.value = { kind: "ready", name };
  }

  /** Resolves when it is ready, or has turned out not to be. */
  start(): Promise<void> {
    return (this.#started ??= this.#start().catch((error: unknown) => this.#giveUp(error)));
  }

  #giveUp(error: unknown): void {
    const { kind } = this.state.peek();
    this.#helper?.stop(new Stopped("The graphics card was given up."));
    if (kind === "unusable" || this.#isClosed) return;
    const cause = describe(error).replace(/^A worker (.*)\.$/s, "its worker $1");
    this.state.value = { kind: "unusable", cause, wasReady: kind === "ready" };
  }

  /** Gives nothing unless it is ready, or if it fails. */
  async ask<T>(question: (remote: Remote<GpuApi>) => Promise<T>): Promise<T | undefined> {
    if (this.state.peek().kind !== "ready") return undefined;
    try {
      return await this.#helper?.ask(question);
    } catch (error) {
      this.#giveUp(error);
      return undefined;
    }
  }

  /**
   * A frame's pixels for a download, or nothing if it has none for the card to paint. A fault is an error, since the
   * rest of the film must not come from the processor.
   */
  pixels(picture: Picture, deep: boolean, signal: AbortSignal, sampled: (share: number) => void) {
    const paint = async (): Promise<Bytes | undefined> => {
      await this.start();
      for (;;) {
        signal.throwIfAborted();
        const saved = await this.ask((remote) => remote.save(picture, deep));
        const state = this.state.peek();
        if (state.kind === "unusable")
          throw new Error(`the graphics card cannot be used, since ${state.cause}; render on the processor.`);
        if (!saved || saved.pixels.length > 0) return saved?.pixels;
        sampled(saved.share);
      }
    };
    const done = this.#saving.then(paint);
    this.#saving = done.catch(() => undefined);
    return done;
  }

  close(): void {
    this.#isClosed = true;
    this.#helper?.stop(new Stopped("The workers are closed."));
  }
}
