// Under the fields: what stands in the way of accepting, as it is typed, and the decisions.
import { Button } from "../../components/button.js";
import { label } from "../../core/format.js";
import { html, useLayoutEffect, useRef } from "../../core/ui.js";
import { errorText } from "./editor.js";
import { worded } from "./issues.js";
import { goTo } from "./model/answering.js";
import { acceptAnyway, askFor, canDecide, canOverrule, decide, reopen, undoDecision } from "./model/deciding.js";
import { skip } from "./model/desk.js";
import { answeredNames } from "./model/draft.js";
import { isWaiting } from "./model/task.js";

const REMEDIES = {
  settle: "Give it a value, or mark it absent or unclear.",
  waive: "Give it a value, or mark it absent and say why.",
  correct: "Correct it, change the kind, or reject the record.",
  none: "It can only be rejected.",
};

export function Decisions({ task }) {
  const { opened, field, moves, hint } = task.value;
  const root = useRef();
  const hasConflict = Boolean(opened.check?.conflict);

  useLayoutEffect(() => {
    if (field === null && !hasConflict) (root.current.querySelector("[data-enter]") ?? root.current).focus();
  }, [field, moves]);

  return html`
    <div ref=${root} class="review-decisions" role="group" aria-label="Decision" tabindex="-1">
      <div class="review-obstacles" aria-live="polite">
        ${hint && html`<p class="review-hint">${hint}</p>`}
        ${hasConflict && html`<ul data-tone="bad"><${Line} task=${task} field=${field} text="The record has changed. Settle that first." /></ul>`}
        ${canDecide(task, "accept") && html`<${Obstacles} task=${task} />`}
      </div>
      <div class="row">${isWaiting(task.record) ? html`<${Undecided} task=${task} />` : html`<${Decided} task=${task} />`}</div>
    </div>
  `;
}

function Line({ task, field, text }) {
  return html`<li><button type="button" onClick=${() => goTo(task, field)}>${text}</button></li>`;
}

/** Without those that already stand at a field, until the reviewer has dealt with it or tried to accept. */
function linesFor({ opened: { check, record }, draft, field: current, editor, cell, hint }) {
  const isInvalid = ({ field }) => check.errors.some((error) => error.field === field);
  const isSaid = ({ field, message }) =>
    field && !answeredNames(draft).includes(field) && record.issues.some((issue) => issue.message === message);
  const errors = check.errors.filter(({ field }) => field !== current || !editor || cell);
  const obstacles = check.obstacles.filter((obstacle) => !isInvalid(obstacle) && (hint || !isSaid(obstacle)));
  const distinct = new Map(obstacles.map((obstacle) => [obstacle.message, obstacle]));
  return [
    ...errors.map((error) => ({ field: error.field, text: `${label(error.field)}: ${errorText(error)}` })),
    ...[...distinct.values()].map(({ field, message, remedy }) => ({
      field,
      text: `${worded(message, record.fields)} ${REMEDIES[remedy] ?? ""}`,
    })),
  ];
}

function Obstacles({ task }) {
  const lines = linesFor(task.value);
  const line = (one) => html`<${Line} task=${task} ...${one} />`;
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
