import { useAction } from "../core/action.js";
import { html } from "../core/ui.js";
import { Button } from "./button.js";
import { Dialog } from "./dialog.js";
import { Problem } from "./notice.js";

/** Asks before what cannot be undone. It closes once `onConfirm` has succeeded, and shows why if that fails. */
export function Confirm({ title, verb, onConfirm, onClose, children }) {
  const confirming = useAction(async () => {
    await onConfirm();
    onClose();
  });
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      ${children}
      ${confirming.error && html`<${Problem} error=${confirming.error} />`}
      <div class="actions">
        <${Button} autofocus onClick=${onClose}>Cancel<//>
        <${Button} kind="danger" aria-disabled=${confirming.isBusy} onClick=${confirming.run}>${verb}<//>
      </div>
    <//>
  `;
}
