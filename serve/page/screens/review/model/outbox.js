// What the service does not have yet. It is in the browser's storage before anything is sent, so it outlasts a
// reload, a closed tab and a lost connection. Any tab may send any entry, and twice does no harm.
//
// An entry has its `record` and is one of these, each of which turns into the next:
//   { draft }            typed, and not yet saved
//   { draft, decision }  decided
//   { request }          its draft is saved, and the decision is on its way
//   { refusal }          it was not taken, and waits for the reviewer to open it
import { newId } from "../../../core/http.js";
import { session } from "../../../core/session.js";
import { Shared } from "../../../core/state.js";
import { answersFor, correctionsSince } from "./draft.js";
import * as service from "./service.js";

/** `trouble` is the error that keeps entries from being sent. */
export const outbox = new Shared({ entries: [], trouble: null });

const drafting = new Set(); // the keys of drafts that a task in this tab saves itself
let flushing = Promise.resolve();

const prefix = () => `outbox ${JSON.stringify([session.value.me.tenant, service.reviewer()])} `;

function entries() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()));
  return keys.sort().map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }));
}

const announce = (trouble = outbox.value.trouble) => outbox.set({ entries: entries(), trouble });

export const isDecision = (entry) => Boolean(entry.decision || entry.request);

/** The key for a task's entry. `flush` leaves it alone until it is handed over. */
export function reserve() {
  const key = `${prefix()}${Date.now()} ${newId()}`;
  drafting.add(key);
  return key;
}

export const handOver = (key) => drafting.delete(key);

export function put(key, { record: { document_id, version, name }, ...entry }) {
  localStorage.setItem(key, JSON.stringify({ record: { document_id, version, name }, ...entry }));
  announce();
}

export function drop(key) {
  localStorage.removeItem(key);
  announce();
}

/** Sends what there is, after any sending that is under way. It never fails. */
export function flush() {
  flushing = flushing.then(sendAll).catch(announce);
  return flushing;
}

async function sendAll() {
  const unsent = entries().filter((entry) => !entry.refusal && !drafting.has(entry.key));
  let trouble = null;
  // Drafts first, so that a decision learns of what another tab has typed.
  for (const entry of unsent.sort((one, other) => isDecision(one) - isDecision(other))) {
    try {
      await (isDecision(entry) ? sendDecision(entry) : sendDraft(entry));
    } catch (error) {
      if (service.isPassing(error)) trouble = error;
      else put(entry.key, { record: entry.record, refusal: error.message });
    }
  }
  announce(trouble);
}

async function sendDraft({ key }) {
  const text = localStorage.getItem(key);
  if (!text) return;
  const { record, draft, decision } = JSON.parse(text);
  if (!draft || decision) return; // its own tab has gone on
  await service.saveDraft(record, draft);
  if (localStorage.getItem(key) === text) drop(key);
}

async function sendDecision({ key, record, draft, decision, request }) {
  if (!request) {
    request = requestFor(draft, decision, await service.saveDraft(record, draft));
    put(key, { record, request });
  }
  const revised = await service.review(record, request);
  if (request.decision === "accept" && revised.status === "needs_review") {
    throw new Error("Your edits are saved, but it cannot be accepted yet.");
  }
  drop(key);
}

/** A value that cannot be read stops only an acceptance. Otherwise it stays in the draft. */
function requestFor(draft, decision, saved) {
  if (correctionsSince(saved.draft, draft).length) throw new Error("You have changed it in another tab too.");
  const errors = decision.decision === "accept" ? [] : (saved.check?.errors ?? []);
  const isSent = (name) => name in saved.record.fields && !errors.some(({ field }) => field === name);
  return { ...answersFor(draft, isSent), expected_revision: draft.expected_revision, ...decision };
}
