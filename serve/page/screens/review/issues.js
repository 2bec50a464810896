// The issues that held a record, each where it belongs and as it stands by the last check.
import { Notice } from "../../components/notice.js";
import { label } from "../../core/format.js";
import { html } from "../../core/ui.js";

// The notices above the fields say these in other words.
const SAID_ELSEWHERE = ["kept_in_review", "attachment_requested", "rejected_by_reviewer", "reopened", "withdrawn"];

/** A message names fields as the record does: "due_date" becomes "due date". */
export function worded(message, fields) {
  const named = message.replace(/\b[a-z]+(_[a-z]+)+\b/g, (name) => (name in fields ? label(name).toLowerCase() : name));
  const [first] = message.match(/^\w+/) ?? [];
  return first in fields ? label(first) + named.slice(first.length) : named;
}

const placeOf = ([first, ...others]) => (others.length || first.code === "duplicate" ? null : first.field);

/** Those of one field, or with null those of the record or of several fields. */
export function issuesOf({ record, check }, name) {
  const issues = record.issues.filter(({ code }) => !SAID_ELSEWHERE.includes(code));
  const standing = check && [...check.obstacles, ...check.overrules];
  return [...Map.groupBy(issues, (issue) => issue.message).values()]
    .filter((same) => placeOf(same) === name)
    .map(([issue]) => {
      const isGone = issue.blocking && standing?.every(({ message }) => message !== issue.message);
      const message = name ? issue.message.replace(`${name}: `, "") : issue.message;
      return { ...issue, isGone, text: worded(message, record.fields) };
    });
}

/** One that has gone keeps its place, so that nothing moves under the pointer. */
export function Issue({ text, blocking, isGone }) {
  if (isGone) return html`<${Notice}><s>${text}</s><span class="visually-hidden"> No longer so.</span><//>`;
  return html`<${Notice} tone=${blocking ? "warning" : undefined}>${text}<//>`;
}

/** Under a field. */
export function Remarks({ issues }) {
  return issues
    .filter(({ isGone }) => !isGone)
    .map(
      ({ text, blocking }) => html`<p class="review-remark" data-tone=${blocking ? "warning" : undefined}>${text}</p>`,
    );
}
