/** Asks for files from the user's disk. It must be called from a click or a key. */
export function chooseFiles(accept: string, chosen: (files: File[]) => unknown, multiple = true): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept, multiple });
  input.addEventListener("change", () => chosen([...(input.files ?? [])]));
  input.click();
}
