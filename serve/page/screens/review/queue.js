import { Badge, DirectionBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { formatDate, formatKind, formatMoney, label } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { canListMore, listMore } from "./model/desk.js";
import { reviewer } from "./model/service.js";

const LONGEST_IN_MINUTES = 90;

function Band({ band, review_by, is_late }) {
  if (!review_by) return band !== "normal" && html`<${Badge}>${label(band)}<//>`;
  const minutes = Math.abs(Math.round((new Date(review_by) - Date.now()) / 60_000));
  const span = minutes < LONGEST_IN_MINUTES ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  return html`<${Badge} tone=${is_late ? "bad" : "warning"}>${span} ${is_late ? "late" : "left"}<//>`;
}

function Entry({ item, isCurrent, onChoose }) {
  const isTaken = item.claimed_by && item.claimed_by !== reviewer();
  return html`
    <li>
      <a href=${href(`review/${item.document_id}`)} aria-current=${isCurrent || undefined} onClick=${onChoose}>
        <b title=${item.name}>${item.name}</b>
        <small class="quiet">${formatMoney(item.amount, item.currency) || formatKind(item.kind)}</small>
        <span class="row">
          ${item.deadline && html`<small class="quiet">by ${formatDate(item.deadline)}</small>`}
          <${Band} ...${item} />
          <${DirectionBadge} direction=${item.direction} />
          ${item.has_draft && html`<${Badge} tone="info">Draft<//>`}
          ${isTaken && html`<${Badge}>With ${item.claimed_by}<//>`}
        </span>
      </a>
    </li>
  `;
}

export function Queue({ queue, currentId, onChoose }) {
  const entry = (item) => html`
    <${Entry} key=${item.document_id} item=${item} isCurrent=${item.document_id === currentId} onChoose=${onChoose} />
  `;
  return html`
    <section class="review-queue" aria-label="Queue">
      <ol>${queue?.items.map(entry)}</ol>
      ${queue && canListMore(queue) && html`<${Button} kind="plain" onClick=${listMore}>Show more<//>`}
    </section>
  `;
}
