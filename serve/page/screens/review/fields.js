// The flagged fields, and under them the others. The present one is open.
import { Badge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { formatField, isItemList, label } from "../../core/format.js";
import { html, useLayoutEffect, useRef } from "../../core/ui.js";
import { FieldDetails } from "./field_details.js";
import { issuesOf, Remarks } from "./issues.js";
import { edit, goTo, shownNames } from "./model/answering.js";
import { answerOf } from "./model/draft.js";
import { checkedField, errorOf } from "./model/values.js";
import { Typed, Value } from "./value.js";

export function Fields({ task }) {
  const { showsAll } = task.value;
  const { flagged, others } = shownNames(task);
  const count = Object.keys(task.record.fields).length;
  if (count === 0) return task.isEditable && html`<${NoFields} task=${task} />`;

  const hidden = count - flagged.length - others.length;
  const section = (title, names) =>
    names.length > 0 &&
    html`
      <section class="review-fields">
        <h2>${title}</h2>
        ${names.map((name) => html`<${Field} key=${name} task=${task} name=${name} />`)}
      </section>
    `;
  return html`
    ${section("To check", flagged)}
    ${section(flagged.length ? "Other fields" : "Fields", others)}
    ${
      (showsAll || hidden > 0) &&
      html`
        <div class="row review-small">
          <${Button} shortcut="f" onClick=${() => goTo(task, task.value.field, { showsAll: !showsAll })}>
            ${showsAll ? "Hide empty fields" : `Show every field (${hidden} more)`}
          <//>
        </div>
      `
    }
  `;
}

function NoFields({ task }) {
  return html`
    <p class="quiet">It has no fields, since its kind is not known. Say what it is, or accept or reject it as it is.</p>
    <div class="row"><${Button} onClick=${() => task.update({ dialog: "kind" })}>Give it its kind<//></div>
  `;
}

function Mark({ task, name }) {
  const { opened, draft } = task.value;
  const { correction, waiver, isConfirmed } = answerOf(draft, name);
  const field = checkedField(task.value, name);
  const isNew = formatField(field, name) !== formatField(opened.record.fields[name], name);
  if (errorOf(task.value, name)) return html`<${Badge} tone="bad">Not valid<//>`;
  if (waiver) return html`<${Badge} tone="info">Waived<//>`;
  if (correction) return html`<${Badge} tone="info">Edited<//>`;
  if (isNew) return html`<${Badge} tone="special">Worked out<//>`;
  return isConfirmed && html`<${Badge} tone="good">Confirmed<//>`;
}

function Field({ task, name }) {
  const { opened, draft, editor, moves } = task.value;
  const element = useRef();
  const isCurrent = task.value.field === name;

  // Left on a button, the focus would give Enter to that button. An editor takes it itself.
  useLayoutEffect(() => {
    if (!isCurrent || opened.check?.conflict) return;
    if (!editor) element.current.focus({ preventScroll: true });
    if (!task.value.cell) element.current.scrollIntoView({ block: "nearest" });
  }, [isCurrent, moves]);

  const { correction } = answerOf(draft, name);
  const field = checkedField(task.value, name);
  const isUnread = !task.isEditable || task.unchecked.includes(name) || errorOf(task.value, name);
  const isTyped = Boolean(correction && isUnread);
  // Accepting overrules these, so they show whether the field is open or not.
  const faults = issuesOf(opened, name).filter(({ code }) => code !== "low_confidence");
  const showsRows = isCurrent && !isTyped && isItemList(field.value);
  return html`
    <div
      ref=${element}
      class="review-field"
      role="group"
      aria-label=${label(name)}
      aria-current=${isCurrent || undefined}
      tabindex="-1"
    >
      <button type="button" class="review-line" onClick=${() => (isCurrent ? edit(task) : goTo(task, name))}>
        <span class="quiet">${label(name)}</span>
        <span class="review-value">
          ${isTyped ? html`<${Typed} name=${name} correction=${correction} />` : html`<${Value} name=${name} field=${field} isCounted=${isCurrent} />`}
        </span>
        <${Mark} task=${task} name=${name} />
      </button>
      ${showsRows && !editor && html`<${Value} name=${name} field=${field} isWhole />`}
      ${isCurrent ? html`<${FieldDetails} task=${task} name=${name} />` : html`<${Remarks} issues=${faults} />`}
    </div>
  `;
}
