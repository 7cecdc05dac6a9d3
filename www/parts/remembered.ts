// Small preferences. Where the browser will not store them, they last as long as the page.
export function recall(key: string, from: "localStorage" | "sessionStorage" = "localStorage"): string | undefined {
  try {
    return window[from].getItem(`flyby.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Keeps a value in the browser, or without a value, forgets it. */
export function remember(
  key: string,
  value: string | undefined,
  to: "localStorage" | "sessionStorage" = "localStorage",
): void {
  try {
    if (value === undefined) window[to].removeItem(`flyby.${key}`);
    else window[to].setItem(`flyby.${key}`, value);
  } catch {
    // Nothing of the film is in them.
  }
}
