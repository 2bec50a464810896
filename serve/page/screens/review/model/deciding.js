// Decisions on the record on screen, and taking them back.
import { toastError } from "../../../components/toasts.js";
import { counted, formatKind } from "../../../core/format.js";
import { newId } from "../../../core/http.js";
import { Shared } from "../../../core/state.js";
import { edit, goTo } from "./answering.js";
import { desk, goOn, open, skip, strikeOff } from "./desk.js";
import { changesSince, correctedNames } from "./draft.js";
import { GLANCE_MS, inputTime } from "./glance.js";
import * as service from "./service.js";
import { isWaiting } from "./task.js";

const LONGEST_REVIEW_SECONDS = 3600;
const DONE = {
  accept: "Accepted",
  reject: "Rejected",
  keep_in_review: "Saved for later",
  request_attachment: "Waiting for an attachment",
};

/** What this tab has done, the last at the end: `{ id, message, undo }`. `undo` gives the id to show then. */
export const done = new Shared([]);

let undoneAt = -Infinity;

const remember = (step) => done.set([...done.value, step]);

/** An accepted record can be corrected as it is. A rejected one is reopened first. */
export function canDecide(task, decision) {
  const isCorrected = task.record.status === "accepted" && correctedNames(task.value.draft).length > 0;
  return task.isEditable && (isWaiting(task.record) || (isCorrected && decision === "accept"));
}

/** `overruled` are obstacles that the reviewer has been shown, and accepts it in spite of. */
export async function decide(task, decision, { overruled = [], note = "" } = {}) {
  if (!canDecide(task, decision) || !task.isSeen()) return;
  const { draft } = task.value;
  if (decision === "accept" && !(await passesCheck(task, overruled))) return;
  // It is decided as it was on screen at the key or click, or not at all.
  if (task !== desk.value.task || changesSince(task.value.draft, draft).length) return;

  const { record } = task;
  const seconds = Math.min(task.glance.seconds, LONGEST_REVIEW_SECONDS);
  const decided = { draft, decision: { decision, note, overruled, seconds, request_id: newId() } };
  remember({
    id: record.document_id,
    message: `${DONE[decision]}: ${record.name}`,
    undo: () => undoOwn(record, decision),
  });
  if (!["accept", "reject"].includes(decision)) return skip(decided);
  strikeOff(record);
  return goOn(decided);
}

/** Opens the box for the note that goes with this decision. */
export function askFor(task, decision) {
  if (canDecide(task, decision) && task.isSeen()) task.update({ dialog: decision });
}

/** Whether all that stands in the way is a check that the corrections have made fail. */
export function canOverrule(task) {
  if (!canDecide(task, "accept")) return false;
  const { errors, obstacles } = task.value.opened.check;
  return !errors.length && obstacles.length > 0 && obstacles.every(({ remedy }) => remedy === "overrule");
}

export function acceptAnyway(task) {
  return decide(task, "accept", { overruled: canOverrule(task) ? task.value.opened.check.obstacles : [] });
}

/** If not, the reviewer is taken to what stands in the way. Without a check, the service will say. */
async function passesCheck(task, overruled) {
  if (task.unchecked.length || (!task.isSaved && !task.value.opened.check.can_accept)) await task.check();
  if (!task.isEditable) return false;
  if (task.unchecked.length) return true;
  const { errors, obstacles } = task.value.opened.check;
  const standing = obstacles.filter(({ message }) => !overruled.some((issue) => issue.message === message));
  const [first] = [...errors, ...standing];
  if (!first) return true;
  if (errors.length) edit(task, first.field, first.row ?? 0);
  else goTo(task, first.remedy === "overrule" ? task.value.field : first.field);
  task.update({ hint: "It cannot be accepted yet." });
  return false;
}

async function undoOwn({ document_id }, decision) {
  const { record, can_undo } = await service.open({ document_id });
  if (!can_undo || record.review.by !== service.reviewer() || record.review.decision !== decision) {
    throw new Error("That is not the last decision on this record, so it was not undone.");
  }
  await service.undo(record);
}

/** Shows the record again after the action, and says so if that fails. */
const reopenAfter = (id, action) => open(id, () => action().catch(toastError));

export async function undoLast() {
  const step = done.value.at(-1);
  if (!step || inputTime() - undoneAt < GLANCE_MS) return;
  undoneAt = Infinity;
  done.set(done.value.slice(0, -1));
  function keepIfPassing(error) {
    if (service.isPassing(error)) remember(step);
    throw error;
  }
  await reopenAfter(step.id, () => step.undo().catch(keepIfPassing));
  undoneAt = performance.now();
}

/** A decision that came back was not made. */
export function forget(id) {
  const index = done.value.findLastIndex((step) => step.id === id);
  if (index >= 0) done.set(done.value.toSpliced(index, 1));
}

/** The record's own last decision, whoever made it. */
export function undoDecision(task) {
  const { record } = task;
  if (!task.isSeen()) return;
  forget(record.document_id);
  return reopenAfter(record.document_id, async () => void (await service.undo(record)));
}

export function reopen(task) {
  const { record } = task;
  if (!task.isEditable || isWaiting(record) || !task.isSeen()) return;
  const request = { decision: "reopen", expected_revision: record.revision, request_id: newId() };
  return reopenAfter(record.document_id, async () => {
    await service.review(record, request);
    remember({ id: record.document_id, message: `Reopened: ${record.name}`, undo: () => undoOwn(record, "reopen") });
  });
}

/** Gives the id of the part that has this page. */
async function cut(file, starts, page) {
  const parts = await service.split(file, starts);
  return (parts.findLast((part) => part.coverage.pages[0].page <= page) ?? parts[0]).document_id;
}

/** `file` is as the reviewer saw it. It is undone by giving the former cut. */
export async function split(task, file, starts) {
  const { name, coverage } = task.record;
  const { page } = coverage.pages[0];
  const former = file.parts.map((part) => part.first_page);
  await task.sync();
  const id = await cut(file, starts, page);
  const undo = async () => cut((await service.open(file)).file, former, page);
  remember({ id, message: `Made ${counted(starts.length, "document")} of ${name}`, undo });
  await open(id);
}

/** What was typed stands against the new values, since the reviewer asked for them. */
async function extractAs({ record, draft }, kind) {
  const { revision } = await service.giveKind(record, kind);
  if (draft) await service.saveDraft(record, draft, { reconciled: revision });
}

/** It is undone by giving the former kind. */
export async function giveKind(task, kind) {
  const { record } = task;
  await task.sync();
  await extractAs({ record, draft: task.value.draft }, kind);
  const undo = async () => extractAs(await service.open(record), record.schema);
  remember({ id: record.document_id, message: `Read as ${formatKind(kind).toLowerCase()}: ${record.name}`, undo });
  await open(record.document_id);
}
