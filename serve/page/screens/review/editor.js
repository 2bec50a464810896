// The boxes for a value, for a list's rows, and for the reason why a required field is empty.
import { Button, IconButton } from "../../components/button.js";
import { formatValue, label } from "../../core/format.js";
import { useShortcuts } from "../../core/shortcuts.js";
import { classes, html, useId, useLayoutEffect, useRef } from "../../core/ui.js";
import { addRow, cancel, confirm, editedRows, removeRow, typeCell, typeValue, typeWaiver } from "./model/answering.js";
import { answerOf, LONGEST_TEXT } from "./model/draft.js";
import { boxText, checkedField, errorOf, ROW, standingRows } from "./model/values.js";

const EXAMPLES = { date: "2026-04-03", duration: "30 days", money: "1200.50", percent: "19" };

export function Editor({ task, name }) {
  const { opened, editor, cell, steps, isTyping, moves } = task.value;
  const root = useRef();
  const errorId = useId();
  const error = errorOf(task.value, name);

  useShortcuts(
    "In a box",
    [
      { keys: ["Enter"], whileTyping: true, run: () => confirm(task) },
      { keys: ["Escape"], whileTyping: true, run: () => cancel(task) },
      { keys: cell ? ["Shift+Enter"] : [], whileTyping: true, run: () => addRow(task) },
    ],
    { within: root },
  );

  // At first, and again after words were taken from the page or the rows have changed.
  useLayoutEffect(() => {
    if (isTyping) return;
    const box = root.current.querySelector("[data-current]");
    box?.focus();
    box?.select?.();
  }, [steps, moves]);

  const shared = { task, name, form: opened.forms[name], error, errorId };
  const View = editor === "waiver" ? Waiver : editorFor(shared.form);
  return html`
    <div ref=${root} class="review-editor">
      <${View} ...${shared} />
      <p id=${errorId} class="review-remark" data-tone=${error && "bad"} aria-live="polite">
        ${error && errorText(error)}
      </p>
    </div>
  `;
}

const editorFor = (form) => (form.type === "table" ? Rows : Single);

export function errorText({ row, column, message }) {
  const place = [row !== null && `Row ${row + 1}`, column && label(column)].filter(Boolean).join(", ");
  const sentence = `${message.replace(/^./, (letter) => letter.toUpperCase())}.`;
  return place ? `${place}: ${sentence}` : sentence;
}

/** `onValue` gets the text, or one of the form's choices. */
function Box({ name, form, text, onValue, isCurrent, errorId, ...rest }) {
  const shared = {
    "data-current": isCurrent || undefined,
    "aria-invalid": Boolean(errorId),
    "aria-describedby": errorId,
    ...rest,
  };
  if (!form.choices.length) {
    return html`
      <input
        value=${text}
        placeholder=${EXAMPLES[form.type] && `Like ${EXAMPLES[form.type]}`}
        maxlength=${LONGEST_TEXT}
        autocomplete="off"
        spellcheck=${false}
        onInput=${({ target }) => onValue(target.value)}
        ...${shared}
      />
    `;
  }
  const onChange = ({ target }) => onValue(form.choices.find((choice) => String(choice) === target.value) ?? "");
  const option = (choice) => html`<option value=${String(choice)}>${formatValue(choice, name)}</option>`;
  return html`
    <select value=${text} onChange=${onChange} ...${shared}><option value="">None</option>${form.choices.map(option)}</select>
  `;
}

function Single({ task, name, form, error, errorId }) {
  const { correction } = answerOf(task.value.draft, name);
  const text = boxText(
    task.value,
    form.type,
    correction && (correction.value ?? ""),
    checkedField(task.value, name).value,
  );
  return html`
    <${Box}
      name=${name}
      form=${form}
      text=${text}
      aria-label=${label(name)}
      errorId=${error && errorId}
      isCurrent
      onValue=${(value) => typeValue(task, value)}
    />
  `;
}

function Waiver({ task, name }) {
  return html`
    <label>
      It is required. Why does the document have none?
      <input
        value=${answerOf(task.value.draft, name).waiver ?? ""}
        maxlength=${LONGEST_TEXT}
        data-current
        onInput=${({ target }) => typeWaiver(task, target.value)}
      />
    </label>
  `;
}

function Rows({ task, name, form, error, errorId }) {
  const { cell: current } = task.value;
  const standing = standingRows(task.value, name);

  function box(item, row, [column, columnForm]) {
    const cell = { row, column };
    const isWrong = error?.row === row && [null, column].includes(error.column);
    return html`
      <label class=${classes(["text", "name", "choice"].includes(columnForm.type) && "review-wide")}>
        ${label(column)}
        <${Box}
          name=${column}
          form=${{ ...columnForm, type: "text" }}
          text=${boxText(task.value, columnForm.type, item[column], standing[item[ROW]]?.[column])}
          errorId=${isWrong ? errorId : undefined}
          isCurrent=${current.row === row && current.column === column}
          onFocus=${() => task.update({ cell })}
          onValue=${(value) => typeCell(task, cell, value)}
        />
      </label>
    `;
  }

  const entry = (item, row) => html`
    <div class="review-row" role="group" aria-label=${`Row ${row + 1}`}>
      <div>${Object.entries(form.columns).map((column) => box(item, row, column))}</div>
      <${IconButton} icon="close" label=${`Remove row ${row + 1}`} onClick=${() => removeRow(task, row)} />
    </div>
  `;
  return html`
    ${editedRows(task.value).map(entry)}
    <div class="row review-small">
      <${Button} icon="plus" shortcut="Shift+Enter" onClick=${() => addRow(task)}>Add a row<//>
    </div>
  `;
}
