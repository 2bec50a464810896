import { Empty, Loaded, Notice } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { Table } from "../../components/table.js";
import { formatCount, formatKind, formatPercent } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { html } from "../../core/ui.js";

function reviewRate({ kind, documents, sent_to_review }) {
  const rate = sent_to_review / documents;
  return html`
    <span class="rate">
      <meter value=${rate} aria-label=${`Review rate: ${formatKind(kind)}`} />
      ${formatPercent(rate)}
    </span>
  `;
}

const COLUMNS = [
  { title: "Kind", cell: (row) => formatKind(row.kind) },
  { title: "Documents", cell: (row) => formatCount(row.documents), isNumber: true },
  { title: "Accepted", cell: (row) => formatCount(row.accepted), isNumber: true },
  { title: "Review rate", cell: reviewRate, isNumber: true },
];

function formatCost(cost) {
  if (cost == null) return null;
  return cost < 0.001 ? "< 0.001" : cost.toFixed(3);
}

function Tile({ title, children }) {
  return html`<div class="card tile"><dt class="quiet">${title}</dt><dd>${children ?? "–"}</dd></div>`;
}

function Tiles({ reviews, median_review_seconds, audited, escaped_errors, cost_per_accepted_record }) {
  return html`
    <dl class="tiles">
      <${Tile} title="Reviews">${formatCount(reviews)}<//>
      <${Tile} title="Median time a review">${median_review_seconds?.toFixed(0).concat(" s")}<//>
      <${Tile} title="Audited records with an error">${audited ? `${escaped_errors} of ${audited}` : null}<//>
      <${Tile} title="Cost of an accepted record">${formatCost(cost_per_accepted_record)}<//>
    </dl>
  `;
}

function VendorWarning({ vendor, recent, before }) {
  const now = `${formatPercent(recent)} of this week's invoices from ${vendor} were corrected`;
  return html`<${Notice} tone="warning">${now}, up from ${formatPercent(before)}.<//>`;
}

function Kinds({ kinds }) {
  if (!kinds.length) return html`<${Empty} title="No records yet" />`;
  return html`<${Table} label="Kinds" columns=${COLUMNS} rows=${kinds} />`;
}

export function Dashboard() {
  const draw = (figures) => html`
    ${figures.vendor_warnings.map((warning) => html`<${VendorWarning} ...${warning} />`)}
    <${Tiles} ...${figures} />
    <${Kinds} kinds=${figures.kinds} />
  `;
  return html`<${Screen} title="Dashboard"><${Loaded} from=${useApi("dashboard")}>${draw}<//><//>`;
}
