/** Leaflet reads a string as HTML, and road names are not to be trusted with that. */
export function text(content: string): HTMLElement {
  return Object.assign(document.createElement("span"), { textContent: content });
}
