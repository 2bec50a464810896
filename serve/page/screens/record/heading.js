import { DirectionBadge, StatusBadge } from "../../components/badge.js";
import { Download } from "../../components/download.js";
import { Notice } from "../../components/notice.js";
import { counted, formatTime, label } from "../../core/format.js";
import { href, navigate } from "../../core/router.js";
import { hasRole } from "../../core/session.js";
import { html } from "../../core/ui.js";
import { Delete } from "./deletion.js";
import { isUsable } from "./loading.js";

function facts({ schema, page_range, coverage, review }) {
  const pages = page_range ? `pages ${page_range.join(" to ")}` : counted(coverage.page_count, "page");
  return [
    schema !== "none" && label(schema),
    coverage.page_count > 0 && pages,
    review && `reviewed by ${review.by} on ${formatTime(review.at)}`,
  ];
}

export function Heading({ record, versions, standing, family, direction }) {
  const { document_id: id, name, version } = record;
  const mayReview = version === standing && (isUsable(record) || record.review) && hasRole("reviewer");
  const pdf = { path: `documents/${id}/pdf`, query: { version }, name: `${name.replace(/\.\w+$/, "")}.pdf` };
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
      ${mayReview && html`<a class="button" href=${href(`review/${id}`)}>Review this record</a>`}
      ${record.coverage.page_count > 0 && html`<${Download} ...${pdf}>PDF<//>`}
      ${hasRole("admin") && html`<${Delete} record=${record} versions=${versions} family=${family} />`}
      ${versions.length > 1 && html`<${Versions} record=${record} versions=${versions} />`}
    </div>
    <${OtherVersion} record=${record} newest=${versions[0]} standing=${standing} />
  `;
}

function Versions({ record, versions }) {
  const onChange = ({ target }) => navigate(`record/${record.document_id}`, { version: target.value });
  const option = ({ version, status }) =>
    html`<option value=${version}>Version ${version}: ${label(status).toLowerCase()}</option>`;
  return html`<select aria-label="Version" value=${record.version} onChange=${onChange}>${versions.map(option)}</select>`;
}

function OtherVersion({ record, newest, standing }) {
  const link = (version) => html`<a href=${href(`record/${record.document_id}`, { version })}>version ${version}</a>`;
  if (record.version !== standing) {
    return html`<${Notice} tone="info">This is version ${record.version}. The one that counts is ${link(standing)}.<//>`;
  }
  if (newest.version === standing) return null;
  const fate = newest.status === "processing" ? "is still being read" : "could not be read";
  return html`<${Notice} tone="warning">The newer ${link(newest.version)} ${fate}, so this one still counts.<//>`;
}
