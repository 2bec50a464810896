// Above the record: how many wait, what was last done, and whether all is saved.
import { Badge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Notice } from "../../components/notice.js";
import { counted, formatCount } from "../../core/format.js";
import { useShortcuts } from "../../core/shortcuts.js";
import { useShared } from "../../core/state.js";
import { html, useLayoutEffect } from "../../core/ui.js";
import { done, forget, undoLast } from "./model/deciding.js";
import { open } from "./model/desk.js";
import { answeredNames } from "./model/draft.js";
import { isDecision, outbox } from "./model/outbox.js";
import { isPassing } from "./model/service.js";

export function Bar({ task, queue, showsQueue, onQueue }) {
  const last = useShared(done).at(-1);
  const { entries, trouble } = useShared(outbox);
  const unsent = entries.filter(isDecision).length;
  useShortcuts("The queue", [
    { keys: ["q"], label: "Show or hide the queue", run: onQueue },
    { keys: ["z"], label: "Undo the last decision", run: undoLast },
  ]);
  return html`
    <div class="review-bar">
      <${Button} kind="plain" shortcut="q" aria-expanded=${showsQueue} onClick=${onQueue}>
        ${queue ? `${formatCount(queue.count)} waiting` : "Queue"}
      <//>
      ${queue?.late > 0 && html`<${Badge} tone="bad">${queue.late} late<//>`}
      <span class="review-done quiet" role="status">${last?.message}</span>
      ${last && html`<${Button} kind="plain" shortcut="z" onClick=${undoLast}>Undo<//>`}
      ${task && html`<${Saving} task=${task} />`}
    </div>
    <div class="review-alerts">
      ${trouble && unsent > 0 && html`<${Unsent} count=${unsent} trouble=${trouble} />`}
      ${entries.filter((entry) => entry.refusal).map((entry) => html`<${CameBack} ...${entry} />`)}
    </div>
  `;
}

function Saving({ task }) {
  const { draft, trouble } = useShared(task);
  const hasEdits = answeredNames(draft).length > 0 || draft.note !== "";
  if (trouble && isPassing(trouble)) {
    return html`<span class="review-saving"><${Badge} tone="warning">Offline: edits are kept here<//></span>`;
  }
  return hasEdits && html`<span class="review-saving quiet">${task.isSaved ? "Draft saved" : "Saving…"}</span>`;
}

function Unsent({ count, trouble }) {
  return html`
    <${Notice} tone="warning">${trouble.message} This browser keeps ${counted(count, "decision")} to send.<//>
  `;
}

/** It does not take the screen, where the reviewer may be typing. It is the next record. */
function CameBack({ record, refusal }) {
  useLayoutEffect(() => forget(record.document_id), []);
  const action = html`<${Button} onClick=${() => open(record.document_id)}>Open it<//>`;
  return html`<${Notice} tone="bad" action=${action}><b>${record.name}</b> came back. ${refusal}<//>`;
}
