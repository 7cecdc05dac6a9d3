// When the mean of a frame's first samples may take the place of its draft.

/** A mean of fewer samples than this looks worse than the draft. */
const FIRST_SHOWN = 4;

export const isWorthShowing = (count: number, samples: number): boolean => count >= Math.min(FIRST_SHOWN, samples);
