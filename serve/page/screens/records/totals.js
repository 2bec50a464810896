import { counted, formatCount, formatKind, formatMoney } from "../../core/format.js";
import { html } from "../../core/ui.js";

const LEFT_OUT = {
  amendment: (count) => `${counted(count, "amendment")} (in the agreement's value)`,
  duplicate: (count) => counted(count, "duplicate"),
  failed: (count) => `${formatCount(count)} that failed`,
  no_amount: (count) => `${formatCount(count)} with no clear amount`,
  not_payable: (count) => `${formatCount(count)} not payable`,
  rejected: (count) => `${formatCount(count)} rejected`,
  unsettled: (count) => `${formatCount(count)} that may be a bill or a credit`,
};

function Sum({ kind, currency, records, amount, in_review }) {
  const isInReview = Number(in_review) !== 0;
  return html`
    <li class="card total">
      <small class="quiet">${counted(records, formatKind(kind).toLowerCase())}${!currency && ", no currency"}</small>
      <b>${formatMoney(amount, currency)}</b>
      ${isInReview && html`<small class="quiet">${in_review === amount ? "All" : formatMoney(in_review)} in review</small>`}
    </li>
  `;
}

/** Of all the records that meet the filters, not just of the page. */
export function Totals({ sums, left_out }) {
  const leftOut = Object.entries(left_out).map(([reason, count]) => LEFT_OUT[reason](count));
  const notes = [
    sums.some((sum) => sum.is_payable) && "Credit notes are subtracted.",
    leftOut.length > 0 && `Left out of the totals: ${leftOut.join(", ")}.`,
  ].filter(Boolean);
  const list = html`<ul class="totals" aria-label="Totals" tabindex="0">${sums.map((sum) => html`<${Sum} ...${sum} />`)}</ul>`;
  return html`
    ${sums.length > 0 && list}
    ${notes.length > 0 && html`<p class="quiet"><small>${notes.join(" ")}</small></p>`}
  `;
}
