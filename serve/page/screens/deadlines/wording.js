// A deadline in words, for the timeline and for its agreement's record.
import { counted, daysBetween, formatDate, formatValue, label } from "../../core/format.js";
import { html } from "../../core/ui.js";

const SOON_DAYS = 30;
const UNDATED = { notice_unknown: "Unknown", end_unknown: "Unknown", open_ended: "No end", ended: "Ended" };

export const isDated = (line) => !(line.state in UNDATED);

export const dayOf = (line) => UNDATED[line.state] ?? formatDate(line.due);

export function timeLeft(line, asOf) {
  const days = daysBetween(asOf, line.due);
  return days ? `${counted(days, "day")} left` : "The last day";
}

export function toneOf(line, asOf) {
  if (line.state === "notice_due") return daysBetween(asOf, line.due) <= SOON_DAYS ? "bad" : "info";
  return line.state.endsWith("unknown") ? "warning" : undefined;
}

/** The service gives a value that reads in several ways as "P30D or P60D". */
function formatLengths(text) {
  const readings = text.split(" or ");
  return readings.map((one) => formatValue(one)).join(" or ");
}

export function explanation({ state, reason, notice, notice_anchor, renewal_term, term_end, safe_date, due }) {
  if (state === "ended") return `It ended on ${formatDate(term_end)}.`;
  if (state === "notice_unknown" && term_end) return `${reason} Its term ends on ${formatDate(term_end)}.`;
  if (state !== "notice_due") return reason;
  const anchor = notice_anchor ? ` to a ${label(notice_anchor).toLowerCase()}` : "";
  const period = notice ? ` of ${formatLengths(notice)}${anchor}` : "";
  const sentences = [
    `Notice${period} ends it on ${formatDate(term_end)}.`,
    renewal_term ? `Otherwise it renews for ${formatLengths(renewal_term)}.` : "Otherwise it goes on.",
    safe_date && safe_date !== due && `To be safe, have it received by ${formatDate(safe_date)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function Doubts({ doubts }) {
  if (!doubts.length) return null;
  return html`
    <ul class="doubts" data-tone="warning" aria-label="Doubts">${doubts.map((doubt) => html`<li>${doubt}</li>`)}</ul>
  `;
}
