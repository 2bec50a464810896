import { Badge, DirectionBadge, StatusBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { counted, formatKind } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";

export function pagesText(first, count) {
  return count === 1 ? `page ${first}` : `pages ${first} to ${first + count - 1}`;
}

export function Heading({ task }) {
  const { record, direction, file, check } = task.value.opened;
  const { page_count } = record.coverage;
  const pages = record.page_range
    ? `${pagesText(record.page_range[0], page_count)} of ${file.page_count}`
    : counted(page_count, "page");
  const opens = (dialog) => () => task.update({ dialog });
  return html`
    <div class="review-heading">
      <h1><a href=${href(`record/${record.document_id}`)} title="The whole record">${record.name}</a></h1>
      <div class="row review-small">
        ${record.audit ? html`<${Badge} tone="info">Audit<//>` : html`<${StatusBadge} status=${record.status} />`}
        <${DirectionBadge} direction=${direction} />
        <span class="quiet">${formatKind(record.schema)} · ${pages}</span>
        ${check && html`<${Button} shortcut="t" onClick=${opens("kind")}>Change kind<//>`}
        ${file.page_count > 1 && html`<${Button} shortcut="b" onClick=${opens("split")}>Split or join<//>`}
      </div>
    </div>
  `;
}
