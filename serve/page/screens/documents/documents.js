import { Badge, DirectionBadge, StatusBadge } from "../../components/badge.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Pager } from "../../components/pager.js";
import { ask, Select } from "../../components/query_controls.js";
import { Screen } from "../../components/screen.js";
import { Table } from "../../components/table.js";
import { formatKind, formatMoney, formatTime, label } from "../../core/format.js";
import { useApi, useSteady } from "../../core/loading.js";
import { countIn, href, setQuery } from "../../core/router.js";
import { hasRole } from "../../core/session.js";
import { html, useLayoutEffect } from "../../core/ui.js";
import { UploadBox } from "./upload_box.js";
import { uploads } from "./uploads.js";

const PAGE_SIZE = 50;
const STATUSES = ["processing", "needs_review", "accepted", "rejected", "failed", "split"];

const nameCell = (entry) => html`
  <div class="row document-name">
    <a href=${href(`record/${entry.document_id}`)}>${entry.name}</a>
    ${entry.parent_id && html`<span class="quiet">from page ${entry.first_page}</span>`}
    <${DirectionBadge} direction=${entry.direction} />
  </div>
`;

function statusCell({ status, version, newest_version, newest_status }) {
  const tone = newest_status === "processing" ? "info" : "bad";
  return html`
    <div class="row">
      <${StatusBadge} status=${status} />
      ${newest_version !== version && html`<${Badge} tone=${tone}>Version ${newest_version}: ${newest_status}<//>`}
    </div>
  `;
}

const COLUMNS = [
  { title: "Name", cell: nameCell },
  { title: "Status", cell: statusCell },
  { title: "Kind", cell: (entry) => formatKind(entry.kind), isMinor: true },
  { title: "Pages", cell: (entry) => entry.page_count || "", isNumber: true, isMinor: true },
  { title: "Amount", cell: (entry) => formatMoney(entry.amount, entry.currency), isNumber: true },
  { title: "Received", cell: (entry) => formatTime(entry.received_at), isNumber: true, isMinor: true },
];

const isBusy = (entries) => entries.some((entry) => entry.newest_status === "processing");

export function Documents({ query }) {
  const page = countIn(query.page) ?? 1;
  const status = STATUSES.find((one) => one === query.status);
  // One more than is shown tells whether there is another page.
  const asked = { status, limit: PAGE_SIZE + 1, offset: (page - 1) * PAGE_SIZE };
  const listing = useSteady(useApi("documents", asked, { pollWhile: isBusy }));
  useLayoutEffect(() => uploads.listen(listing.reload), []);

  const options = STATUSES.map((one) => [one, label(one)]);
  const onSelect = (value) => ask({ status: value });
  const filter = html`<${Select} aria-label="Status" value=${status} any="Any status" options=${options} onSelect=${onSelect} />`;
  const draw = (entries) => html`
    <div class="stack" aria-busy=${listing.isStale}>
      <${Listing} entries=${entries.slice(0, PAGE_SIZE)} isAll=${!status && page === 1} />
      <${Pager}
        page=${page}
        size=${PAGE_SIZE}
        total=${asked.offset + entries.length}
        isExact=${entries.length <= PAGE_SIZE}
        onPage=${(page) => setQuery({ page })}
      />
    </div>
  `;
  return html`
    <${Screen} title="Documents" actions=${filter}>
      ${hasRole("submitter") && html`<${UploadBox} />`}
      <${Loaded} from=${listing}>${draw}<//>
    <//>
  `;
}

function Listing({ entries, isAll }) {
  if (!entries.length) return html`<${Empty} title=${isAll ? "No documents yet" : "No such documents"} />`;
  return html`<${Table} label="Documents" columns=${COLUMNS} rows=${entries} rowKey=${(entry) => entry.document_id} />`;
}
