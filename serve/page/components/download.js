import { useAction } from "../core/action.js";
import { download } from "../core/api.js";
import { html } from "../core/ui.js";
import { Button } from "./button.js";
import { toastError } from "./toasts.js";

/** A large file takes the service a while to write, and the button says so meanwhile. */
export function Download({ path, query, name, children }) {
  const saving = useAction(() => download(path, name, { query }), { onError: toastError });
  return html`
    <${Button} icon="download" aria-disabled=${saving.isBusy} onClick=${saving.run}>
      ${children}${saving.isBusy && "…"}
    <//>
  `;
}
