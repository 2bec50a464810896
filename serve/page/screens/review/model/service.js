// The service's routes for review. A `record` need only have its `document_id`.
import { api } from "../../../core/api.js";
import { session } from "../../../core/session.js";

const PATIENCE_MS = 30_000; // after which a request that can be repeated counts as lost

function on({ document_id, version }, action, { query, ...options } = {}) {
  return api(`extractions/${document_id}/${action}`, { ...options, query: { ...query, version } });
}

const timeLimit = () => AbortSignal.timeout(PATIENCE_MS);

/** The name by which the service knows this user's claims, drafts and decisions. */
export const reviewer = () => session.value.me.name || session.value.me.token_id;

/** Whether the same request may succeed later. */
export const isPassing = ({ status }) => [0, 408, 429].includes(status) || status >= 500;

export const loadQueue = (limit) => api("review/queue", { query: { limit } });

export const claimNext = (passed) => api("review/next", { body: passed, signal: timeLimit() });

export const open = (record) => on(record, "review");

export function saveDraft(record, draft, { reconciled, keepalive } = {}) {
  return on(record, "draft", { method: "PATCH", body: draft, query: { reconciled }, keepalive, signal: timeLimit() });
}

export const review = (record, request) =>
  on(record, "review", { body: { ...request, merge: true }, signal: timeLimit() });

export const takeOver = (record) => on(record, "claim", { method: "PUT", query: { take_over: true } });

/** It never fails: a claim that stays ends by itself. */
export const release = (record) => on(record, "claim", { method: "DELETE", keepalive: true }).catch(() => {});

export const undo = (record) => on(record, "undo", { body: { expected_revision: record.revision } });

export const split = (file, starts) => on(file, "split", { body: { expected_revision: file.revision, starts } });

export const giveKind = (record, kind) => on(record, "kind", { body: { expected_revision: record.revision, kind } });
