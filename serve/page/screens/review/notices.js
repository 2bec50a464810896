// What the reviewer should know before the fields: who else is at it, what was decided, and why it is here.
import { Button } from "../../components/button.js";
import { Notice, Problem } from "../../components/notice.js";
import { formatKind, formatTime, label } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { pagesText } from "./heading.js";
import { Issue, issuesOf } from "./issues.js";
import { takeOver } from "./model/answering.js";
import { isPassing } from "./model/service.js";
import { isWaiting } from "./model/task.js";

const DECIDED = {
  reject: "Rejected",
  keep_in_review: "Saved for later",
  request_attachment: "Held for an attachment",
  reopen: "Reopened",
};

export function Notices({ task }) {
  const { opened, trouble } = task.value;
  const { record, refusal, file, check, posting } = opened;
  const saysPosted = record.issues.some(({ code }) => code === "already_posted");
  return html`
    ${task.refusal && !check?.conflict && html`<${Notice} tone="bad">This record came back. ${task.refusal}<//>`}
    ${trouble && !isPassing(trouble) && html`<${Problem} error=${trouble} />`}
    ${refusal && html`<${Refusal} message=${refusal} file=${file} record=${record} />`}
    <div class="review-others" role="status"><${Others} task=${task} /></div>
    ${record.review && html`<${LastDecision} ...${record.review} status=${record.status} />`}
    ${posting && !saysPosted && html`<${Notice} tone="warning">It has been posted. Make any change in the books too.<//>`}
    ${issuesOf(opened, null).map((issue) => html`<${Issue} ...${issue} />`)}
  `;
}

function Others({ task }) {
  const { record, claim, also_edited_by } = task.value.opened;
  if (claim && !claim.is_yours && isWaiting(record)) {
    const action = html`<${Button} onClick=${() => takeOver(task)}>Take over<//>`;
    return html`<${Notice} tone="special" action=${action}><b>${claim.by}</b> is reviewing this record.<//>`;
  }
  if (!also_edited_by.length) return null;
  return html`<${Notice} tone="special">Also being edited by <b>${also_edited_by.join(", ")}</b>.<//>`;
}

function LastDecision({ decision, by, at, note, status }) {
  const verb = DECIDED[decision] ?? (status === "accepted" ? "Accepted" : "Reviewed");
  return html`<${Notice} tone="info">${verb} by <b>${by}</b> on ${formatTime(at)}${note ? `: ${note}` : "."}<//>`;
}

/** With the documents that its file holds now. */
function Refusal({ message, file, record }) {
  const parts = file.parts.filter((part) => part.document_id !== record.document_id);
  const link = ({ document_id, first_page, page_count, kind }) => html`
    <li><a href=${href(`review/${document_id}`)}>${label(pagesText(first_page, page_count))}: ${formatKind(kind)}</a></li>
  `;
  return html`<${Notice} tone="warning">${message}<ul class="review-parts">${parts.map(link)}</ul><//>`;
}
