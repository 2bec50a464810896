// `#review` is the next record in the queue, and `#review/ID` that one. All state is in `model/`.
import { Button } from "../../components/button.js";
import { Empty, Loading, Problem } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { counted } from "../../core/format.js";
import { useShared } from "../../core/state.js";
import { html, useLayoutEffect, useState } from "../../core/ui.js";
import { Bar } from "./bar.js";
import { comeBackToSkipped, desk, follow, load, open, sitDown } from "./model/desk.js";
import { isDecision, outbox } from "./model/outbox.js";
import { Queue } from "./queue.js";
import { TaskView } from "./task_view.js";

const hasRoomForQueue = () => matchMedia("(width >= 80rem)").matches;

export function Review({ parts: [id] }) {
  const { task, queue, ...state } = useShared(desk);
  const [showsQueue, setShowsQueue] = useState(hasRoomForQueue);
  useLayoutEffect(sitDown, []);
  useLayoutEffect(() => follow(id || undefined), [id]);

  const onChoose = () => setShowsQueue(hasRoomForQueue());
  return html`
    <div class="review">
      <${Bar} task=${task} queue=${queue} showsQueue=${showsQueue} onQueue=${() => setShowsQueue(!showsQueue)} />
      <div class="review-body">
        ${showsQueue && html`<${Queue} queue=${queue} currentId=${task?.record.document_id} onChoose=${onChoose} />`}
        ${task ? html`<${TaskView} task=${task} />` : html`<${Screen} title="Review"><${NoRecord} queue=${queue} ...${state} /><//>`}
      </div>
    </div>
  `;
}

function NoRecord({ queue, isLoading, error }) {
  const isSending = useShared(outbox).entries.some(isDecision);
  if (error) {
    return html`
      <${Problem} error=${error} onRetry=${load} />
      <div class="row"><${Button} onClick=${() => open()}>Next record<//></div>
    `;
  }
  if (isLoading || isSending || !queue) return html`<${Loading} />`;
  if (queue.count === 0) {
    return html`<${Empty} title="Nothing left to review">Records that need a person appear here.<//>`;
  }
  const putAside = queue.count - queue.claimed;
  return html`
    <${Empty} title=${`${counted(queue.count, "record")} still waiting`}>
      ${queue.claimed > 0 && `Other reviewers have ${queue.claimed}. `}
      ${putAside > 0 && `You have skipped or put aside ${putAside}.`}
    <//>
    ${putAside > 0 && html`<div class="review-again"><${Button} onClick=${comeBackToSkipped}>Go through them again<//></div>`}
  `;
}
