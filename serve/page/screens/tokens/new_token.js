import { Button } from "../../components/button.js";
import { Dialog } from "../../components/dialog.js";
import { Problem } from "../../components/notice.js";
import { useAction } from "../../core/action.js";
import { api } from "../../core/api.js";
import { html, useRef, useState } from "../../core/ui.js";

const ROLES = {
  reader: "Reader: reads and searches",
  submitter: "Submitter: also uploads",
  reviewer: "Reviewer: also reviews",
  admin: "Admin: also deletes, and makes tokens",
};

export function NewToken({ onMade }) {
  const [made, setMade] = useState();
  const making = useAction(async (form) => {
    setMade(await api("tokens", { body: Object.fromEntries(new FormData(form)) }));
    form.reset();
    onMade();
  });

  function onSubmit(event) {
    event.preventDefault();
    making.run(event.target);
  }

  return html`
    <form class="card new-token" aria-label="New token" onSubmit=${onSubmit}>
      <label>Name<input name="name" placeholder="Who or what will use it" maxlength="100" autocomplete="off" required /></label>
      <label>
        Role
        <select name="role">${Object.entries(ROLES).map(([role, text]) => html`<option value=${role}>${text}</option>`)}</select>
      </label>
      <${Button} kind="primary" type="submit" aria-disabled=${making.isBusy}>Make a token<//>
    </form>
    ${making.error && html`<${Problem} error=${making.error} />`}
    ${made && html`<${Secret} ...${made} onClose=${() => setMade(null)} />`}
  `;
}

function Secret({ name, token, onClose }) {
  const box = useRef();
  const [isCopied, setCopied] = useState(false);

  // `navigator.clipboard` is missing on plain HTTP, which is what the service speaks.
  function copy({ currentTarget: button }) {
    box.current.select();
    setCopied(document.execCommand("copy"));
    button.focus();
  }

  return html`
    <${Dialog} title=${`The token for ${name}`} onClose=${onClose}>
      <p>Copy it now. It is not stored, and cannot be shown again.</p>
      <textarea ref=${box} class="secret" aria-label="The new token" rows="3" readonly value=${token} />
      <div class="actions">
        <span role="status">${isCopied && "Copied."}</span>
        <${Button} kind="primary" autofocus onClick=${copy}>Copy<//>
        <${Button} onClick=${onClose}>Done<//>
      </div>
    <//>
  `;
}
