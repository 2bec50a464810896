// Under the fields: what stands in the way of accepting, as it is typed, and the decisions.
import { Button } from "../../components/button.js";
import { label } from "../../core/format.js";
import { html, useLayoutEffect, useRef } from "../../core/ui.js";
import { errorText } from "./editor.js";
import { worded } from "./issues.js";
import { goTo } from "./model/answering.js";
import { acceptAnyway, askFor, canDecide, canOverrule, decide, reopen, undoDecision } from "./model/deciding.js";
import { skip } from "./model/desk.js";
import { isWaiting } from "./model/task.js";

const REMEDIES = {
  settle: "Give it a value, or mark it absent or unclear.",
  waive: "Give it a value, or mark it absent and say why.",
  correct: "Correct it, change the kind, or reject the record.",
  none: "It can only be rejected.",
};

export function Decisions({ task }) {
  const { field, moves, hint } = task.value;
  const root = useRef();

  useLayoutEffect(() => {
    if (field === null) (root.current.querySelector("[data-enter]") ?? root.current).focus();
  }, [field, moves]);

  return html`
    <div ref=${root} class="review-decisions" role="group" aria-label="Decision" tabindex="-1">
      <div class="review-obstacles" aria-live="polite">
        ${hint && html`<p class="review-hint">${hint}</p>`}
        ${canDecide(task, "accept") && html`<${Obstacles} task=${task} />`}
      </div>
      <div class="row">${isWaiting(task.record) ? html`<${Undecided} task=${task} />` : html`<${Decided} task=${task} />`}</div>
    </div>
  `;
}

function Obstacles({ task }) {
  const { opened, field: current, editor } = task.value;
  const { errors, obstacles } = opened.check;
  const invalid = errors.map(({ field }) => field);
  const distinct = new Map(obstacles.filter(({ field }) => !invalid.includes(field)).map((one) => [one.message, one]));
  const lines = [
    ...errors
      .filter(({ field }) => !(editor && field === current))
      .map((error) => ({ field: error.field, text: `${label(error.field)}: ${errorText(error)}` })),
    ...[...distinct.values()].map(({ field, message, remedy }) => ({
      field,
      text: `${worded(message, opened.record.fields)} ${REMEDIES[remedy] ?? ""}`,
    })),
  ];
  const line = ({ field, text }) => html`<li><button type="button" onClick=${() => goTo(task, field)}>${text}</button></li>`;
  return html`
    ${lines.length > 0 && html`<ul data-tone="bad" aria-label="In the way of accepting">${lines.map(line)}</ul>`}
    ${
      canOverrule(task) &&
      html`<div class="row review-small"><${Button} shortcut="Shift+a" onClick=${() => acceptAnyway(task)}>Accept anyway<//></div>`
    }
  `;
}

function Accept({ task }) {
  const hasEnter = task.value.field === null;
  return html`
    <${Button}
      kind="primary"
      shortcut=${hasEnter ? "Enter" : "a"}
      data-enter
      aria-disabled=${!canDecide(task, "accept")}
      onClick=${() => decide(task, "accept")}
    >
      Accept
    <//>
  `;
}

function Undecided({ task }) {
  const button = (text, shortcut, onClick) => html`
    <${Button} shortcut=${shortcut} aria-disabled=${!task.isEditable} onClick=${onClick}>${text}<//>
  `;
  return html`
    <${Accept} task=${task} />
    ${button("Reject", "r", () => askFor(task, "reject"))}
    ${button("Later", "l", () => decide(task, "keep_in_review"))}
    ${button("Attachment", "m", () => askFor(task, "request_attachment"))}
    <${Button} shortcut="s" onClick=${() => skip()}>Skip<//>
  `;
}

function Decided({ task }) {
  const canUndo = task.isEditable && task.value.opened.can_undo;
  return html`
    ${canDecide(task, "accept") && html`<${Accept} task=${task} />`}
    <${Button} shortcut="s" onClick=${() => skip()}>Next record<//>
    ${task.isEditable && html`<${Button} shortcut="o" onClick=${() => reopen(task)}>Reopen<//>`}
    ${canUndo && html`<${Button} onClick=${() => undoDecision(task)}>Undo this decision<//>`}
  `;
}
