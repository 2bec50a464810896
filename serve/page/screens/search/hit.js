import { DirectionBadge, StatusBadge } from "../../components/badge.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";

const NEAR_WORDS = 8; // of the passage: enough to find it again on its page

/** The passage in pieces, of which every second is a match. Offsets count code points. */
function piecesOf({ passage, highlights }) {
  const characters = [...passage];
  const edges = [0, ...highlights.flat(), characters.length];
  return edges.slice(1).map((end, index) => characters.slice(edges[index], end).join(""));
}

export function Hit({ hit }) {
  const pieces = piecesOf(hit);
  const matches = new Set(pieces.filter((piece, index) => index % 2));
  const near = hit.passage.split(" ", NEAR_WORDS).join(" ");
  const place = hit.page ? { page: hit.page, find: [...matches].join("\n"), near } : {};
  return html`
    <li class="hit">
      <div class="row">
        <a href=${href(`record/${hit.document_id}`, place)}>${hit.name}</a>
        <span class="quiet">${hit.page ? `page ${hit.page}` : "in its fields"}</span>
        <${StatusBadge} status=${hit.status} />
        <${DirectionBadge} direction=${hit.direction} />
      </div>
      <p>${pieces.map((piece, index) => (index % 2 ? html`<mark>${piece}</mark>` : piece))}</p>
    </li>
  `;
}
