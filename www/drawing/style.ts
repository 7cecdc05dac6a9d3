// The palette's settings, as options of a stroke.
import { color, cornering, dashing, fillColor, filling, shadeColor, shading, speller, width } from "./sheet";

/** With `isRestyling`, what is plain is said too, since the stroke may have been otherwise. */
export function styleWords(closed: boolean, isRestyling = false): string {
  const { length } = speller();
  const lineWidth = width.peek();
  const words = [`color ${color.peek()} width ${length(lineWidth)}`];
  if (dashing.peek() === "solid" && isRestyling) words.push("dashes 0 0");
  if (dashing.peek() === "dashed") words.push(`dashes ${length(4 * lineWidth)} ${length(2.5 * lineWidth)}`);
  if (dashing.peek() === "dotted") words.push(`dashes 0 ${length(2.2 * lineWidth)}`);
  if (cornering.peek() === "sharp") words.push(`ends ${dashing.peek() === "dotted" ? "square" : "butt"} joins miter`);
  else if (isRestyling) words.push(`ends ${dashing.peek() === "dashed" ? "butt" : "round"} joins round`);
  if (closed && filling.peek()) {
    words.push(`fill ${fillColor.peek()}`);
    if (shading.peek()) words.push(`gradient ${fillColor.peek()} ${shadeColor.peek()} toward -90`);
  }
  return words.join(" ");
}
