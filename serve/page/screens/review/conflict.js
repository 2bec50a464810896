// The record has changed in a way that the reviewer must see before going on.
import { Button } from "../../components/button.js";
import { label } from "../../core/format.js";
import { html, useLayoutEffect, useRef, useState } from "../../core/ui.js";
import { worded } from "./issues.js";
import { reconcile } from "./model/answering.js";
import { answerOf } from "./model/draft.js";
import { errorOf } from "./model/values.js";
import { Typed, Value } from "./value.js";

export function Conflict({ task, conflict }) {
  const [choices, setChoices] = useState({});
  const root = useRef();
  const { editor, moves } = task.value;
  const { message, record, conflicts } = conflict;
  const other = record.review?.by ?? "The new revision";

  // It never takes the focus from a box, or what is being typed would become shortcuts.
  useLayoutEffect(() => {
    if (!editor) root.current.focus();
  }, [editor, moves]);

  function choose(name, side) {
    const chosen = { ...choices, [name]: side };
    const names = conflicts.map(({ field }) => field);
    setChoices(chosen);
    if (!names.every((one) => chosen[one])) return;
    return reconcile(
      task,
      conflict,
      names.filter((one) => chosen[one] === "theirs"),
    );
  }

  function sides({ field: name, yours, theirs }) {
    const button = (side, text) => html`
      <${Button} aria-pressed=${choices[name] === side} onClick=${() => choose(name, side)}>${text}<//>
    `;
    const own = errorOf(task.value, name)
      ? html`<${Typed} name=${name} correction=${answerOf(task.value.draft, name).correction} />`
      : html`<${Value} name=${name} field=${yours} isWhole />`;
    return html`
      <div class="stack" role="group" aria-label=${`Conflict: ${label(name)}`}>
        <b>${label(name)}</b>
        <div class="review-side"><small class="quiet">You</small>${own}${button("yours", "Keep mine")}</div>
        <div class="review-side">
          <small class="quiet">${other}</small>
          <${Value} name=${name} field=${theirs} isWhole />
          ${button("theirs", "Take theirs")}
        </div>
      </div>
    `;
  }

  const goOn = html`<${Button} onClick=${() => reconcile(task, conflict, [])}>Show it as it is now<//>`;
  return html`
    <div ref=${root} class="review-conflict stack" data-tone="bad" tabindex="-1">
      <p role="alert">
        ${record.review ? worded(message, record.fields) : "The record has changed since you opened it."} Your edits are kept.
      </p>
      ${conflicts.length ? conflicts.map(sides) : html`<div class="row">${goOn}</div>`}
    </div>
  `;
}
