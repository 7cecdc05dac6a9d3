// A worker's side of `HasLifeline`.
export function lifeline(): Promise<string | undefined> {
  if (!isSecureContext) return Promise.resolve(undefined);
  const name = `flyby.worker.${crypto.randomUUID()}`;
  return new Promise((held) => void navigator.locks.request(name, () => new Promise(() => held(name))));
}
