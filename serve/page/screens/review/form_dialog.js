import { Button } from "../../components/button.js";
import { Dialog } from "../../components/dialog.js";
import { Problem } from "../../components/notice.js";
import { html, useState } from "../../core/ui.js";

/** A dialog with one action. It is sent once at a time, and stays open with the reason if `onSubmit` fails. */
export function FormDialog({ title, action, kind = "primary", isReady = true, onSubmit, onClose, children, ...rest }) {
  const [{ isBusy, error }, setState] = useState({});

  async function submit(event) {
    event.preventDefault();
    if (isBusy || !isReady) return;
    setState({ isBusy: true });
    try {
      await onSubmit();
      setState({});
    } catch (refusal) {
      setState({ error: refusal });
    }
  }

  return html`
    <${Dialog} title=${title} onClose=${isBusy ? undefined : onClose} ...${rest}>
      <form class="stack" onSubmit=${submit}>
        ${children}
        ${error && html`<${Problem} error=${error} />`}
        <div class="actions">
          <${Button} disabled=${isBusy} onClick=${onClose}>Cancel<//>
          <${Button} kind=${kind} type="submit" aria-disabled=${isBusy || !isReady}>${isBusy ? "Working…" : action}<//>
        </div>
      </form>
    <//>
  `;
}
