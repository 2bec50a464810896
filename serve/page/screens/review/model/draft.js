// A draft, in the service's own form. It is never changed in place.
// The answer for one field is `{ correction, waiver, isConfirmed }`, any of which may be missing.

export const LONGEST_TEXT = 2000; // characters, as the service has it
const NOTE = "@note";

export function emptyDraft(revision) {
  return { expected_revision: revision, corrections: {}, confirmed: [], waived: {}, note: "", changed_at: {} };
}

const own = (values, name) => (Object.hasOwn(values, name) ? values[name] : undefined);

export function answerOf(draft, name) {
  const isConfirmed = draft.confirmed.includes(name);
  return { correction: own(draft.corrections, name), waiver: own(draft.waived, name), isConfirmed };
}

export const correctedNames = (draft) => Object.keys({ ...draft.corrections, ...draft.waived });

export const answeredNames = (draft) => [...new Set([...draft.confirmed, ...correctedNames(draft)])];

const timeOf = (draft, name) => own(draft.changed_at, name) ?? 0;

// Later than the change that it replaces, even if that was made by a clock that runs ahead.
function stamped(draft, name) {
  return { ...draft, changed_at: { ...draft.changed_at, [name]: Math.max(Date.now(), timeOf(draft, name) + 1) } };
}

/** The answers, without those for the fields that fail the test. */
export function answersFor(draft, isKept) {
  const kept = (values) => Object.fromEntries(Object.entries(values).filter(([name]) => isKept(name)));
  return {
    corrections: kept(draft.corrections),
    confirmed: draft.confirmed.filter(isKept),
    waived: kept(draft.waived),
  };
}

export function withAnswer(draft, name, { correction, waiver, isConfirmed }) {
  const answers = answersFor(draft, (other) => other !== name);
  if (correction) answers.corrections[name] = correction;
  if (waiver) answers.waived[name] = waiver;
  if (isConfirmed) answers.confirmed.push(name);
  return stamped({ ...draft, ...answers }, name);
}

export const withNote = (draft, note) => stamped({ ...draft, note }, NOTE);

/** The names of what has changed in a draft, and is not yet in the `other`. */
export function changesSince(draft, other) {
  return Object.keys(draft.changed_at).filter((name) => timeOf(draft, name) > timeOf(other, name));
}

/** As `changesSince`, but only those that bear on a value. */
export function correctionsSince(draft, other) {
  const corrected = [...correctedNames(draft), ...correctedNames(other)];
  return changesSince(draft, other).filter((name) => corrected.includes(name));
}
