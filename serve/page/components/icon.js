import { html } from "../core/ui.js";

// Strokes on a grid of 16.
const PATHS = {
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  keyboard: "M1.5 4h13v8.5h-13zM4.5 6.8h.01M8 6.8h.01M11.5 6.8h.01M5.5 9.8h5",
  left: "M10 3.5L5.5 8l4.5 4.5",
  minus: "M3.5 8h9",
  plus: "M3.5 8h9M8 3.5v9",
  right: "M6 3.5L10.5 8 6 12.5",
  rotate: "M13 8.5a5 5 0 1 1-5-5h3.5M9.5 1.3l2.2 2.2-2.2 2.2",
  upload: "M8 10.5v-8M4.5 6L8 2.5 11.5 6M3 13.5h10",
};

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
