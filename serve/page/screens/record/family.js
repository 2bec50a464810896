// An agreement with its amendments and exhibits.
import { Badge, StatusBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Confirm } from "../../components/confirm.js";
import { toastError } from "../../components/toasts.js";
import { useAction } from "../../core/action.js";
import { api } from "../../core/api.js";
import { formatDate, label } from "../../core/format.js";
import { href } from "../../core/router.js";
import { hasRole } from "../../core/session.js";
import { html, useState } from "../../core/ui.js";
import { AddMember, link, RELATIONS } from "./add_member.js";
import { MemberUploads } from "./member_uploads.js";

export function Family({ family, ownId, onChange }) {
  const [isAdding, setAdding] = useState(false);
  const name = (one) =>
    one.document_id === ownId
      ? html`<b>${one.name}</b>`
      : html`<a href=${href(`record/${one.document_id}`)}>${one.name}</a>`;
  const member = (one) => html`<${Member} key=${one.document_id} member=${one} onChange=${onChange}>${name(one)}<//>`;
  const list = html`
    <ol class="members">
      <li><div class="row">${name(family)}<${Badge}>Agreement<//></div></li>
      ${family.members.map(member)}
    </ol>
  `;
  return html`
    <section class="stack family" aria-label="Family">
      <div class="screen-head">
        <h2>Amendments and exhibits</h2>
        ${hasRole("submitter") && html`<${Button} icon="plus" onClick=${() => setAdding(true)}>Add<//>`}
      </div>
      ${family.members.length ? list : html`<p class="quiet"><small>None is linked to it.</small></p>`}
      <${MemberUploads} agreementId=${family.document_id} onRead=${onChange} />
      ${isAdding && html`<${AddMember} family=${family} onLinked=${onChange} onClose=${() => setAdding(false)} />`}
    </section>
  `;
}

function effect({ suggested, effective_date, changes }) {
  if (suggested) return "It seems to belong here, but changes nothing until it is linked.";
  if (!changes.length) return null;
  const since = effective_date ? `From ${formatDate(effective_date)}` : "Undated";
  return `${since}: ${changes.map((name) => label(name).toLowerCase()).join(", ")}`;
}

function Member({ member, onChange, children }) {
  const [Action, role] = member.suggested ? [Link, "submitter"] : [Unlink, "reviewer"];
  return html`
    <li>
      <div>
        <div class="row">
          ${children}
          <${Badge}>${RELATIONS[member.relation]}<//>
          ${member.suggested && html`<${Badge} tone="warning">Not linked<//>`}
          ${member.status !== "accepted" && html`<${StatusBadge} status=${member.status} />`}
        </div>
        <small class="quiet">${effect(member)}</small>
      </div>
      ${hasRole(role) && html`<${Action} member=${member} onChange=${onChange} />`}
    </li>
  `;
}

function Link({ member, onChange }) {
  const linking = useAction(() => link(member).then(onChange), { onError: toastError });
  return html`<${Button} aria-label=${`Link ${member.name}`} aria-disabled=${linking.isBusy} onClick=${linking.run}>Link<//>`;
}

function Unlink({ member, onChange }) {
  const [isAsking, setAsking] = useState(false);
  const unlink = () =>
    api(`documents/${member.target_id}/family/${member.document_id}`, { method: "DELETE" }).then(onChange);
  const question = html`
    <${Confirm} title=${`Unlink ${member.name}?`} verb="Unlink" onConfirm=${unlink} onClose=${() => setAsking(false)}>
      <p>It stays in the store. The agreement loses all that it took from it, with any review of those values.</p>
    <//>
  `;
  return html`
    <${Button} kind="plain" aria-label=${`Unlink ${member.name}`} onClick=${() => setAsking(true)}>Unlink<//>
    ${isAsking && question}
  `;
}
