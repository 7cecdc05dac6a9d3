/**
 * Wraps a slow task so that it runs one at a time, and of the calls that come meanwhile, only for the last. A call
 * settles with the run that stands for it.
 */
export function latestOnly<T = void>(task: (input: T) => Promise<void>): (input: T) => Promise<void> {
  let running: Promise<void> | undefined;
  let next: { input: T; done: Promise<void> } | undefined;
  function start(input: T): Promise<void> {
    next = undefined;
    return (running = task(input).finally(() => (running = undefined)));
  }
  return (input) => {
    if (next) next.input = input;
    else if (running) {
      const queued = { input, done: running.catch(() => undefined).then((): Promise<void> => start(queued.input)) };
      next = queued;
    } else return start(input);
    return next.done;
  };
}
