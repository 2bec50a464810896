import { classes, html, useState } from "../core/ui.js";
import { Icon } from "./icon.js";

/** Files are dropped on it, or chosen. `onFiles` gets an array. */
export function DropZone({ label, hint, multiple, onFiles, children }) {
  const [isOver, setOver] = useState(false);

  function onDragOver(event) {
    event.preventDefault();
    setOver(true);
  }

  function onDrop(event) {
    event.preventDefault();
    setOver(false);
    onFiles([...event.dataTransfer.files]);
  }

  function onChange({ target }) {
    const files = [...target.files];
    target.value = ""; // or choosing the same file again would do nothing
    onFiles(files);
  }

  return html`
    <label
      class=${classes("drop-zone", isOver && "over")}
      onDragOver=${onDragOver}
      onDragLeave=${() => setOver(false)}
      onDrop=${onDrop}
    >
      <${Icon} name="upload" />
      <b>${children}</b>
      <span class="quiet">${hint}</span>
      <input class="visually-hidden" type="file" multiple=${multiple} aria-label=${label} onChange=${onChange} />
    </label>
  `;
}
