import { Badge, DirectionBadge, StatusBadge } from "../../components/badge.js";
import { formatKind } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { foundQuery } from "../record/found.js";

/** The passage in pieces, of which every second is a match. Offsets count code points. */
function piecesOf({ passage, highlights }) {
  const characters = [...passage];
  const edges = [0, ...highlights.flat(), characters.length];
  return edges.slice(1).map((end, index) => characters.slice(edges[index], end).join(""));
}

export function Hit({ hit }) {
  return html`
    <li class="hit">
      <div class="row">
        <a href=${href(`record/${hit.document_id}`, foundQuery(hit))}>${hit.name}</a>
        <span class="quiet">${formatKind(hit.kind)} · ${hit.page ? `page ${hit.page}` : "in its fields"}</span>
        <${StatusBadge} status=${hit.status} />
        <${DirectionBadge} direction=${hit.direction} />
        ${hit.term_state === "notice_unknown" && html`<${Badge} tone="warning">Deadline unknown<//>`}
      </div>
      <p>${piecesOf(hit).map((piece, index) => (index % 2 ? html`<mark>${piece}</mark>` : piece))}</p>
    </li>
  `;
}
