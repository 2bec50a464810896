// The note for a decision, the kind, and the cut.
import { formatKind } from "../../core/format.js";
import { html, useState } from "../../core/ui.js";
import { FormDialog } from "./form_dialog.js";
import { goTo, typeNote } from "./model/answering.js";
import { decide, giveKind } from "./model/deciding.js";
import { LONGEST_TEXT } from "./model/draft.js";
import { SplitDialog } from "./split_dialog.js";

const NOTES = {
  reject: { title: "Reject", question: "Why is it rejected?", action: "Reject", kind: "danger" },
  request_attachment: {
    title: "Ask for an attachment",
    question: "Which attachment is missing?",
    action: "Ask for it",
    kind: "primary",
  },
};

export function Dialogs({ task }) {
  const { dialog, field } = task.value;
  const View = { kind: KindDialog, split: SplitDialog }[dialog] ?? NoteDialog;
  return dialog && html`<${View} task=${task} onClose=${() => goTo(task, field, { dialog: null })} />`;
}

function NoteDialog({ task, onClose }) {
  const { dialog: decision, draft } = task.value;
  const { title, question, action, kind } = NOTES[decision];
  function onSubmit() {
    onClose();
    return decide(task, decision, { note: task.value.draft.note });
  }
  return html`
    <${FormDialog} title=${title} action=${action} kind=${kind} onSubmit=${onSubmit} onClose=${onClose}>
      <label>
        ${question}
        <input
          autofocus
          value=${draft.note}
          maxlength=${LONGEST_TEXT}
          onInput=${({ target }) => typeNote(task, target.value)}
        />
      </label>
    <//>
  `;
}

function KindDialog({ task, onClose }) {
  const { record, kinds } = task.value.opened;
  const [chosen, setChosen] = useState(record.schema);
  const option = (kind) => html`
    <label class="review-option">
      <input type="radio" name="kind" checked=${kind === chosen} autofocus=${kind === chosen} onChange=${() => setChosen(kind)} />
      ${formatKind(kind)}
    </label>
  `;
  return html`
    <${FormDialog}
      title="What kind of document is it?"
      action="Read it as this kind"
      isReady=${chosen !== record.schema}
      onSubmit=${() => giveKind(task, chosen)}
      onClose=${onClose}
    >
      <div role="radiogroup" aria-label="Kind">${kinds.map(option)}</div>
      <p class="quiet">Its fields are read again. Your corrections stay, for the fields that both kinds have.</p>
    <//>
  `;
}
