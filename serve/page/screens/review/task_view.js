// The record under review: its fields beside its page, and beside the first copy of a duplicate.
import { SideBySide } from "../../components/screen.js";
import { isItemList } from "../../core/format.js";
import { useShared, useStateFor } from "../../core/state.js";
import { html, useRef } from "../../core/ui.js";
import { Viewer } from "../../viewer/viewer.js";
import { Conflict } from "./conflict.js";
import { Decisions } from "./decisions.js";
import { Dialogs } from "./dialogs.js";
import { Duplicate } from "./duplicate.js";
import { Fields } from "./fields.js";
import { Heading } from "./heading.js";
import { useKeys } from "./keys.js";
import { take } from "./model/answering.js";
import { evidenceIn, markedEvidence } from "./model/values.js";
import { Notices } from "./notices.js";

// The second click of a double click would land on whatever has moved under the pointer.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button")) event.stopPropagation();
}

export function TaskView({ task }) {
  const { opened } = useShared(task);
  const { record, check, first_copy } = opened;
  const viewer = useRef();
  const [showsFirstCopy, setShowsFirstCopy] = useStateFor(task, () => true);
  const toggleFirstCopy = () => setShowsFirstCopy(!showsFirstCopy);
  useKeys(task, { focusPage: () => viewer.current?.focus(), toggleFirstCopy });

  const pages = html`<${Pages} task=${task} viewer=${viewer} firstCopy=${showsFirstCopy && first_copy} />`;
  return html`
    <${SideBySide} title=${record.name} viewer=${pages}>
      <div key=${task} class="review-panel" onClickCapture=${ignoreSecondClick}>
        <div class="review-scroll stack">
          <${Heading} task=${task} />
          <${Notices} task=${task} />
          ${check?.conflict && html`<${Conflict} key=${check.conflict.record.revision} task=${task} conflict=${check.conflict} />`}
          ${first_copy && html`<${Duplicate} task=${task} isShown=${showsFirstCopy} onToggle=${toggleFirstCopy} />`}
          <${Fields} task=${task} />
        </div>
        <${Decisions} task=${task} />
        <${Dialogs} task=${task} />
      </div>
    <//>
  `;
}

function Pages({ task, viewer, firstCopy }) {
  const { record } = task;
  const flagged = task.flagged.map((name) => record.fields[name]).filter((field) => field && !isItemList(field.value));
  const counterpart = firstCopy && firstCopy.fields[task.value.field];
  return html`
    <div class="review-pages">
      <${Viewer}
        ref=${viewer}
        record=${record}
        marks=${markedEvidence(task.value)}
        faintMarks=${flagged.flatMap(evidenceIn)}
        onTake=${(piece) => take(task, piece)}
        onShown=${task.glance.onShown}
      />
      ${
        firstCopy &&
        html`
          <div class="review-first-copy">
            <${Viewer} label="First copy" record=${firstCopy} marks=${counterpart?.evidence} hasKeys=${false} />
            <p>First copy: ${firstCopy.name}</p>
          </div>
        `
      }
    </div>
  `;
}
