import { Badge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Confirm } from "../../components/confirm.js";
import { Loaded } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { Table } from "../../components/table.js";
import { api } from "../../core/api.js";
import { formatTime, label } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { session } from "../../core/session.js";
import { html, useState } from "../../core/ui.js";
import { NewToken } from "./new_token.js";

const isOwn = (token) => token.token_id === session.value.me.token_id;
const nameOf = (token) => token.name || token.token_id;

const nameCell = (token) => html`
  <div class="row">${nameOf(token)} ${isOwn(token) && html`<${Badge} tone="info">Yours<//>`}</div>
`;

export function Tokens() {
  const tokens = useApi("tokens");
  const [revoking, setRevoking] = useState();

  function stateCell(token) {
    if (token.revoked_at) return html`<span class="quiet" title=${formatTime(token.revoked_at)}>Revoked</span>`;
    return html`<${Button} aria-label=${`Revoke ${nameOf(token)}`} onClick=${() => setRevoking(token)}>Revoke<//>`;
  }

  const columns = [
    { title: "Name", cell: nameCell },
    { title: "Role", cell: (token) => label(token.role) },
    { title: "Starts with", cell: (token) => html`<code>pm_${token.token_id}</code>`, isMinor: true },
    { title: "Made", cell: (token) => formatTime(token.created_at), isMinor: true },
    { title: "Access", cell: stateCell, isNumber: true },
  ];
  const draw = (rows) =>
    html`<${Table} label="Tokens" columns=${columns} rows=${rows.toReversed()} rowKey=${(token) => token.token_id} />`;
  return html`
    <${Screen} title="Tokens">
      <${NewToken} onMade=${tokens.reload} />
      <${Loaded} from=${tokens}>${draw}<//>
      ${revoking && html`<${Revoke} token=${revoking} onRevoked=${tokens.reload} onClose=${() => setRevoking(null)} />`}
    <//>
  `;
}

function Revoke({ token, onRevoked, onClose }) {
  async function revoke() {
    await api(`tokens/${token.token_id}`, { method: "DELETE" });
    onRevoked();
  }

  return html`
    <${Confirm} title=${`Revoke ${nameOf(token)}?`} verb="Revoke" onConfirm=${revoke} onClose=${onClose}>
      <p>It stops working at once, and for good.</p>
      ${isOwn(token) && html`<p><b>You are signed in with this token,</b> and will need another to go on.</p>`}
    <//>
  `;
}
