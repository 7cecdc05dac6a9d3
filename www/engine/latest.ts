/** Wraps a slow task so that it runs one at a time, and of the calls that come meanwhile, only for the last. */
export function latestOnly<T>(task: (input: T) => Promise<void>): (input: T) => Promise<void> {
  let next: { input: T } | undefined;
  let running: Promise<void> | undefined;
  async function drain(): Promise<void> {
    try {
      while (next) {
        const { input } = next;
        next = undefined;
        await task(input);
      }
    } finally {
      running = undefined;
    }
  }
  return (input) => {
    next = { input };
    return (running ??= drain());
  };
}
