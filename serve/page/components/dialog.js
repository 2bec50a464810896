import { html, useId, useLayoutEffect, useRef } from "../core/ui.js";
import { IconButton } from "./button.js";

/**
 * Open for as long as it is drawn. It takes the focus, to a child with `autofocus` if there is one,
 * and gives it back. Escape calls `onClose`; without that, the dialog cannot be dismissed.
 */
export function Dialog({ title, onClose, class: more, children }) {
  const dialog = useRef();
  const titleId = useId();

  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close();
  }, []);

  function onCancel(event) {
    if (event.target !== dialog.current) return; // a file chooser's own event
    event.preventDefault();
    onClose?.();
  }

  return html`
    <dialog
      ref=${dialog}
      class=${more}
      aria-labelledby=${titleId}
      closedby=${onClose ? "closerequest" : "none"}
      onCancel=${onCancel}
    >
      <div class="dialog-head">
        <h2 id=${titleId}>${title}</h2>
        ${onClose && html`<${IconButton} icon="close" label="Close" onClick=${onClose} />`}
      </div>
      ${children}
    </dialog>
  `;
}
