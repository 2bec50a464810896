// What a field says now, and how it is written in a box.
import { formatValue, isMoney } from "../../../core/format.js";
import { answerOf } from "./draft.js";

export const ROW = "@row";
const MOST_RIVALS = 9; // one for each number key

export const isRewritable = (form) => form.type !== "other";

/** The field as accepting would leave it, by the last check. */
export function checkedField({ opened }, name) {
  const { check, record } = opened;
  return check && !check.conflict ? (check.record.fields[name] ?? record.fields[name]) : record.fields[name];
}

export const errorOf = ({ opened }, name) => opened.check?.errors.find(({ field }) => field === name);

/** What the number keys take: the other readings, and then a short list's other choices. */
export function rivalsOf({ opened }, name) {
  const { value, candidates } = opened.record.fields[name];
  const known = [value, ...candidates.map((candidate) => candidate.value)];
  const { choices } = opened.forms[name];
  const others = choices.length > MOST_RIVALS ? [] : choices.filter((choice) => !known.includes(choice));
  return [...candidates, ...others.map((choice) => ({ value: choice, evidence: [] }))].slice(0, MOST_RIVALS);
}

// Three decimals would be thousands in some languages. Four are decimals in all.
const plainFigure = (figure) => figure.replace(/\.\d{3}$/, "$&0");

/** A record's value as text that is read back as just that value, whatever the document's language. */
export function typedForm(value, type, usualCurrency) {
  if (value == null) return "";
  if (isMoney(value)) {
    const figure = plainFigure(value.amount);
    return value.currency && value.currency !== usualCurrency ? `${figure} ${value.currency}` : figure;
  }
  if (type === "number") return plainFigure(String(value));
  if (type === "duration" && /^P\d+[YMD]$/.test(value)) return formatValue(value);
  return typeof value === "object" ? formatValue(value) : String(value);
}

/** For a box: what was typed into it, or else the value as it stands. */
export function boxText({ opened }, type, typed, standing) {
  if (typeof typed === "string") return typed;
  return typedForm(typed === undefined ? standing : typed, type, opened.record.fields.currency?.value);
}

/** The rows that `@row` counts: the list's own, or else those of its first candidate. */
export function standingRows({ opened }, name) {
  const { value, candidates } = opened.record.fields[name];
  return [value, ...candidates.map((candidate) => candidate.value)].find(Array.isArray) ?? [];
}

/** A list as it is sent: each row has its `@row`, and only the cells that were changed. */
export function draftRows(state, name) {
  const { correction } = answerOf(state.draft, name);
  if (correction) return Array.isArray(correction.value) ? correction.value : [];
  return standingRows(state, name).map((row, index) => ({ [ROW]: index }));
}

export function evidenceIn(field) {
  return field.evidence.length ? field.evidence : field.candidates.flatMap((candidate) => candidate.evidence);
}

/** The evidence to mark. It does not follow a half-typed value, or the page would jump about. */
export function markedEvidence(state) {
  const { opened, draft, field: name, editor, cell } = state;
  if (!name) return [];
  if (cell) {
    const row = draftRows(state, name)[cell.row] ?? {};
    return row.evidence ?? standingRows(state, name)[row[ROW]]?.evidence ?? [];
  }
  const taken = answerOf(draft, name).correction?.evidence ?? [];
  const found = editor ? [] : checkedField(state, name).evidence;
  const quotes = (evidence) => evidence.some((piece) => piece.span_id && piece.quotation);
  return [taken, found].find(quotes) ?? evidenceIn(opened.record.fields[name]);
}
