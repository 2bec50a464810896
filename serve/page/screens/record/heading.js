import { DirectionBadge, StatusBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Notice } from "../../components/notice.js";
import { download } from "../../core/api.js";
import { counted, formatTime, label } from "../../core/format.js";
import { href, navigate } from "../../core/router.js";
import { hasRole } from "../../core/session.js";
import { html } from "../../core/ui.js";

const isUsable = ({ status }) => ["accepted", "needs_review"].includes(status);

function facts({ schema, page_range, coverage, review }) {
  const pages = page_range ? `pages ${page_range.join(" to ")}` : counted(coverage.page_count, "page");
  return [
    schema !== "none" && label(schema),
    coverage.page_count > 0 && pages,
    review && `reviewed by ${review.by} on ${formatTime(review.at)}`,
  ];
}

export function Heading({ record, versions, direction }) {
  const { document_id: id, name, version } = record;
  const isLatest = version === versions[0].version;
  const fallback = !isUsable(record) && versions.find((one) => one.version < version && isUsable(one));
  const savePdf = () => download(`documents/${id}/pdf`, `${name.replace(/\.\w+$/, "")}.pdf`, { query: { version } });
  return html`
    <div class="record-heading">
      <h1>${name}</h1>
      <div class="row">
        <${StatusBadge} status=${record.status} />
        <${DirectionBadge} direction=${direction} />
        <span class="quiet">${facts(record).filter(Boolean).join(" · ")}</span>
      </div>
    </div>
    <div class="row">
      ${
        isLatest &&
        isUsable(record) &&
        hasRole("reviewer") &&
        html`<a class="button" href=${href(`review/${id}`)}>Review this record</a>`
      }
      ${record.coverage.page_count > 0 && html`<${Button} icon="download" onClick=${savePdf}>PDF<//>`}
      ${versions.length > 1 && html`<${Versions} record=${record} versions=${versions} />`}
    </div>
    ${fallback && html`<${Fallback} id=${id} version=${fallback.version} />`}
  `;
}

function Versions({ record, versions }) {
  const onChange = ({ target }) => navigate(`record/${record.document_id}`, { version: target.value });
  const option = ({ version, status }) =>
    html`<option value=${version}>Version ${version}: ${label(status).toLowerCase()}</option>`;
  return html`<select aria-label="Version" value=${record.version} onChange=${onChange}>${versions.map(option)}</select>`;
}

function Fallback({ id, version }) {
  const link = html`<a href=${href(`record/${id}`, { version })}>version ${version}</a>`;
  return html`<${Notice} tone="info">The last usable record is that of ${link}.<//>`;
}
