import { label } from "../core/format.js";
import { html } from "../core/ui.js";

const STATUS_TONES = {
  accepted: "good",
  ambiguous: "warning",
  failed: "bad",
  needs_review: "warning",
  processing: "info",
  processing_failed: "bad",
  rejected: "bad",
};
// An ordinary bill has no badge.
const DIRECTIONS = {
  credit: "Credit note",
  not_payable: "Not payable",
  refund: "Refund",
  unsettled: "Bill or credit?",
};

/** `tone` is `good`, `warning`, `bad`, `info` or `special`. Without one it is grey. */
export function Badge({ tone, children }) {
  return html`<span class="badge" data-tone=${tone}>${children}</span>`;
}

/** Of a record or of a field. */
export function StatusBadge({ status }) {
  return html`<${Badge} tone=${STATUS_TONES[status]}>${label(status)}<//>`;
}

export function DirectionBadge({ direction }) {
  const text = DIRECTIONS[direction];
  return text ? html`<${Badge} tone="special">${text}<//>` : null;
}
