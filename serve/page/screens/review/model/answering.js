// What a reviewer does to a task's fields. Each key that is typed goes straight into the draft, so an editor holds
// nothing of its own that a click could drop.
import { answeredNames, answerOf, withAnswer, withNote } from "./draft.js";
import * as service from "./service.js";
import { checkedField, draftRows, errorOf, isRewritable, ROW } from "./values.js";

const ABSENT = { status: "not_found" };
const UNCLEAR = { status: "ambiguous" };

const formOf = ({ value: { opened, field } }) => opened.forms[field];
const currentAnswer = ({ value: { draft, field } }) => answerOf(draft, field);
const canAnswer = (task) => task.value.field !== null && (task.isEditable || task.value.editor !== null);

/** The flagged fields, and the others that have something to say. */
export function shownNames(task) {
  const { opened, draft, field, showsAll } = task.value;
  const wanted = [field, ...answeredNames(draft), ...(opened.check?.flagged ?? [])];
  const hasValue = (one) => one.status !== "not_found";
  const isShown = (name) =>
    showsAll || wanted.includes(name) || [opened.record.fields[name], checkedField(task.value, name)].some(hasValue);
  const names = Object.keys(opened.record.fields);
  return {
    flagged: names.filter((name) => task.flagged.includes(name)),
    others: names.filter((name) => !task.flagged.includes(name) && isShown(name)),
  };
}

/** A null field is the decision. */
export function goTo(task, field, changes) {
  const { moves } = task.value;
  task.update({ field, editor: null, cell: null, isTyping: false, hint: null, moves: moves + 1, ...changes });
}

export function move(task, step) {
  const { flagged, others } = shownNames(task);
  const order = [...flagged, null, ...others];
  const wanted = order[order.indexOf(task.value.field) + step];
  if (wanted !== undefined) goTo(task, wanted);
}

/** To the next flagged field that is still open, or else to the decision. */
function goOn(task) {
  const { flagged } = shownNames(task);
  const answered = answeredNames(task.value.draft);
  const ahead = flagged.slice(flagged.indexOf(task.value.field) + 1);
  goTo(task, ahead.find((name) => !answered.includes(name)) ?? null);
}

/** As a step that can be taken back. Keys that are typed one after another are one step. */
function answer(task, given, { isTyping = false, ...changes } = {}) {
  const { draft, field, steps } = task.value;
  const goesOn = isTyping && task.value.isTyping;
  const taken = goesOn ? steps : [...steps, { name: field, answer: answerOf(draft, field), move: task.value.moves }];
  if (isTyping) task.glance.end();
  task.change(withAnswer(draft, field, given), { steps: taken, isTyping, ...changes });
}

export function takeBack(task) {
  const { draft, steps } = task.value;
  const step = steps.at(-1);
  if (!step || !(step.name in task.record.fields)) return;
  task.change(withAnswer(draft, step.name, step.answer), { steps: steps.slice(0, -1) });
  goTo(task, step.name);
}

/** Closes the editor, without what was last typed or taken in it. */
export function cancel(task) {
  const { field, editor, steps, moves } = task.value;
  if (editor && steps.at(-1)?.move === moves) takeBack(task);
  else goTo(task, field);
}

export function edit(task, name = task.value.field, row = 0) {
  if (name === null) return;
  const form = task.value.opened.forms[name];
  if (!task.isEditable) return goTo(task, name);
  if (!isRewritable(form)) {
    return goTo(task, name, { hint: "It can be confirmed or marked absent, but not rewritten." });
  }
  const cell = form.type === "table" ? { row, column: Object.keys(form.columns)[0] } : null;
  goTo(task, name, { editor: "value", cell });
}

export function confirm(task) {
  if (!canAnswer(task) || !task.isSeen()) return;
  const { draft, field: name, editor } = task.value;
  const error = !task.unchecked.includes(name) && errorOf(task.value, name);
  if (error) return editor ? undefined : edit(task, name, error.row ?? 0);
  if (!answeredNames(draft).includes(name)) {
    const { status } = checkedField(task.value, name);
    const isSettled = status === "found" || (status === "not_found" && !formOf(task).required);
    if (!isSettled) {
      return task.update({ hint: "There is no value to confirm. Take one, type one, or mark it absent or unclear." });
    }
    answer(task, { isConfirmed: true });
  }
  goOn(task);
}

function correct(task, correction) {
  if (!canAnswer(task)) return;
  answer(task, { correction });
  goOn(task);
}

export const choose = (task, { value, text, evidence }) => correct(task, { value: value ?? text, evidence });

export const markUnclear = (task) => correct(task, UNCLEAR);

/** A required field needs a reason too. */
export function markAbsent(task) {
  if (!canAnswer(task)) return;
  if (!formOf(task).can_be_waived) return correct(task, ABSENT);
  goTo(task, task.value.field, { editor: "waiver" });
  answer(task, { correction: ABSENT, waiver: currentAnswer(task).waiver });
}

export const typeWaiver = (task, waiver) => answer(task, { correction: ABSENT, waiver }, { isTyping: true });

export function typeNote(task, note) {
  task.glance.end();
  task.change(withNote(task.value.draft, note));
}

/** An empty box says that it is absent. Words that were just taken stay the evidence of what is made of them. */
export function typeValue(task, value) {
  const { steps, moves } = task.value;
  const evidence = steps.at(-1)?.move === moves ? currentAnswer(task).correction?.evidence : [];
  const isBlank = typeof value === "string" && !value.trim();
  answer(task, { correction: isBlank ? { ...ABSENT, value } : { value, evidence } }, { isTyping: true });
}

/** Back to what the record says. */
export function discard(task) {
  if (!canAnswer(task)) return;
  answer(task, {});
  goTo(task, task.value.field);
}

/** An empty list is edited as one empty row, which the service passes over. */
export function editedRows(state) {
  const rows = draftRows(state, state.field);
  return rows.length ? rows : [{}];
}

const setRows = (task, rows, changes) => answer(task, { correction: { value: rows } }, changes);

function withCells(task, index, cells) {
  const rows = editedRows(task.value);
  const isNew = Object.keys(rows[index]).length === 0;
  return rows.with(index, { ...(isNew ? { [ROW]: null } : rows[index]), ...cells });
}

export function typeCell(task, { row, column }, value) {
  setRows(task, withCells(task, row, { [column]: value }), { isTyping: true });
}

export function addRow(task) {
  const rows = editedRows(task.value);
  setRows(task, [...rows, {}], { cell: { row: rows.length, column: Object.keys(formOf(task).columns)[0] } });
}

export function removeRow(task, index) {
  const rows = editedRows(task.value).toSpliced(index, 1);
  setRows(task, rows, { cell: { ...task.value.cell, row: Math.max(0, Math.min(index, rows.length - 1)) } });
}

/** Words from the page, for the present field or cell. For a choice they are only its evidence. */
export function take(task, piece) {
  if (task.value.field === null) return task.update({ hint: "Choose a field first, and then its words on the page." });
  if (task.value.editor !== "value") edit(task);
  const { field: name, editor, cell } = task.value;
  if (!editor) return;
  const words = piece.quotation.replace(/\s+/g, " ");
  task.glance.end();
  if (cell) {
    const row = editedRows(task.value)[cell.row];
    const evidence = row[ROW] == null && !row.evidence ? { evidence: [piece] } : {};
    const value = formOf(task).columns[cell.column].choices.length ? {} : { [cell.column]: words };
    return setRows(task, withCells(task, cell.row, { ...value, ...evidence }));
  }
  const chosen = currentAnswer(task).correction?.value ?? checkedField(task.value, name).value;
  answer(task, { correction: { value: formOf(task).choices.length ? (chosen ?? words) : words, evidence: [piece] } });
}

/** Ends a conflict. The other's values stand for the `yielded` fields, and this reviewer's for all others. */
export async function reconcile(task, conflict, yielded) {
  task.change(
    yielded.reduce((draft, name) => withAnswer(draft, name, {}), task.value.draft),
    { steps: [] },
  );
  goTo(task, task.value.field);
  await task.sync({ reconciled: conflict.record.revision });
}

export async function takeOver(task) {
  await service.takeOver(task.record);
  goTo(task, task.value.field);
  await task.sync();
}
