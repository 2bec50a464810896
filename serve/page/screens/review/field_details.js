// Under the present field: its editor, what is said against it, its rivals, its clause, and what can be done.
import { Button, Key } from "../../components/button.js";
import { label } from "../../core/format.js";
import { html } from "../../core/ui.js";
import { Editor } from "./editor.js";
import { issuesOf, Remarks } from "./issues.js";
import { cancel, choose, confirm, discard, edit, markAbsent, markUnclear } from "./model/answering.js";
import { answerOf } from "./model/draft.js";
import { checkedField, isRewritable, rivalsOf } from "./model/values.js";
import { summary } from "./value.js";

const LONGEST_OPEN = 300; // characters of a definition, beyond which it is folded

export function FieldDetails({ task, name }) {
  const { opened, editor } = task.value;
  const { reason, derived_from } = checkedField(task.value, name);
  const isSaid = opened.record.issues.some(({ message }) => message.includes(reason));
  const parts = derived_from.map((part) => label(part).toLowerCase());
  return html`
    ${editor && html`<${Editor} key=${editor} task=${task} name=${name} />`}
    ${(task.isEditable || editor) && html`<${Actions} task=${task} name=${name} />`}
    ${task.isEditable && html`<${Rivals} task=${task} name=${name} />`}
    <${Remarks} issues=${issuesOf(opened, name)} />
    ${reason && !isSaid && html`<p class="review-remark">${reason}</p>`}
    ${parts.length > 0 && html`<p class="review-remark">It follows from: ${parts.join(", ")}.</p>`}
    <${Surroundings} field=${opened.record.fields[name]} ...${opened.surroundings[name]} />
  `;
}

function Actions({ task, name }) {
  const { opened, draft, editor } = task.value;
  const { correction, isConfirmed } = answerOf(draft, name);
  const button = (text, shortcut, action) => html`
    <${Button} key=${text} shortcut=${shortcut} onClick=${() => action(task)}>${text}<//>
  `;
  const buttons = editor
    ? [button("Cancel", "Escape", cancel)]
    : [
        isRewritable(opened.forms[name]) && button("Edit", "e", edit),
        button("Absent", "x", markAbsent),
        button("Unclear", "u", markUnclear),
        (correction || isConfirmed) && button("Reset", "Shift+x", discard),
      ];
  return html`<div class="row review-small">${button("Confirm", "Enter", confirm)}${buttons}</div>`;
}

function Rivals({ task, name }) {
  const rivals = rivalsOf(task.value, name);
  const rival = (one, index) => html`
    <li>
      <button type="button" onClick=${() => choose(task, one)}>
        <${Key} name=${String(index + 1)} />
        <span>${summary(one, name)}</span>
        ${one.evidence.length > 0 && html`<small class="quiet">p. ${one.evidence[0].page}</small>`}
      </button>
    </li>
  `;
  return rivals.length > 0 && html`<ol class="review-rivals" aria-label="Rival values">${rivals.map(rival)}</ol>`;
}

function Surroundings({ field, clause, definitions = [] }) {
  if (!clause) return null;
  const start = field.text ? clause.indexOf(field.text) : -1;
  const marked = html`${clause.slice(0, start)}<mark>${field.text}</mark>${clause.slice(start + field.text?.length)}`;
  const definition = ({ name, text }) =>
    html`<details open=${text.length <= LONGEST_OPEN}><summary>${name}</summary><p>${text}</p></details>`;
  return html`
    <div class="review-clause">
      <blockquote>${start < 0 ? clause : marked}</blockquote>
      ${definitions.map(definition)}
    </div>
  `;
}
