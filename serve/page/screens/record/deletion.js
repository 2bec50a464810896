import { Button } from "../../components/button.js";
import { Confirm } from "../../components/confirm.js";
import { Dialog } from "../../components/dialog.js";
import { toast } from "../../components/toasts.js";
import { api } from "../../core/api.js";
import { counted } from "../../core/format.js";
import { href, navigate } from "../../core/router.js";
import { html, useState } from "../../core/ui.js";

const WHAT_FOLLOWS = {
  amends: "The agreement that it amends goes back to its terms without it.",
  attached_to:
    "The document that it is attached to loses the values that it took from it, and is then held for review.",
  named_by: "The documents that name it are checked again.",
};

function whatGoes({ parts }, versions) {
  return [
    versions.length > 1 ? `All ${versions.length} versions, with their files and pages` : "Its file and its pages",
    "Its records, search entries and reviewers' decisions",
    parts.length > 0 && `Up to ${counted(parts.length, "document")} that came in it: all that came no other way`,
    "The stored copy of any mail or archive that it came in",
  ];
}

function whatFollows({ document_id, links }, family) {
  const members = family?.members.filter((one) => !one.suggested && one.target_id === document_id) ?? [];
  return [
    members.length > 0 && `These stay, no longer linked to it: ${members.map((one) => one.name).join(", ")}.`,
    ...new Set(links.map((link) => WHAT_FOLLOWS[link.relation])),
  ];
}

export function Delete(loaded) {
  const [isAsking, setAsking] = useState(false);
  const Question = loaded.record.parent_id ? OnlyWithItsFile : ConfirmDeletion;
  return html`
    <${Button} onClick=${() => setAsking(true)}>Delete<//>
    ${isAsking && html`<${Question} ...${loaded} onClose=${() => setAsking(false)} />`}
  `;
}

function ConfirmDeletion({ record, versions, family, onClose }) {
  async function remove() {
    await api(`documents/${record.document_id}`, { method: "DELETE" });
    navigate("documents", {}, { replace: true });
    toast(`${record.name} was deleted.`);
  }

  const each = (texts, Tag) => texts.filter(Boolean).map((text) => html`<${Tag}>${text}<//>`);
  return html`
    <${Confirm} title=${`Delete ${record.name}?`} verb="Delete for good" onConfirm=${remove} onClose=${onClose}>
      <p>This cannot be undone. What goes:</p>
      <ul class="bullets">${each(whatGoes(record, versions), "li")}</ul>
      ${each(whatFollows(record, family), "p")}
    <//>
  `;
}

function OnlyWithItsFile({ record, onClose }) {
  return html`
    <${Dialog} title="It is part of a file" onClose=${onClose}>
      <p>It can be deleted only with that file, and so with the other documents in it.</p>
      <div class="actions"><a class="button" href=${href(`record/${record.parent_id}`)}>Open the file</a></div>
    <//>
  `;
}
