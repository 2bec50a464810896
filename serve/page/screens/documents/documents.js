import { DirectionBadge, StatusBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { Table } from "../../components/table.js";
import { formatKind, formatMoney, formatTime, label } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { countIn, href, setQuery } from "../../core/router.js";
import { hasRole } from "../../core/session.js";
import { html, useLayoutEffect } from "../../core/ui.js";
import { UploadBox } from "./upload_box.js";
import { uploads } from "./uploads.js";

const PAGE_SIZE = 50;
const STATUSES = ["processing", "needs_review", "accepted", "rejected", "failed", "split"];

const nameCell = (entry) => html`
  <div class="row">
    <a href=${href(`record/${entry.document_id}`)}>${entry.name}</a>
    ${entry.parent_id && html`<span class="quiet">from page ${entry.first_page}</span>`}
    <${DirectionBadge} direction=${entry.direction} />
  </div>
`;

const COLUMNS = [
  { title: "Name", cell: nameCell },
  { title: "Status", cell: (entry) => html`<${StatusBadge} status=${entry.status} />` },
  { title: "Kind", cell: (entry) => formatKind(entry.kind), isMinor: true },
  { title: "Pages", cell: (entry) => entry.page_count || "", isNumber: true, isMinor: true },
  { title: "Amount", cell: (entry) => formatMoney(entry.amount, entry.currency), isNumber: true },
  { title: "Received", cell: (entry) => formatTime(entry.received_at), isNumber: true, isMinor: true },
];

const isBusy = (entries) => entries.some((entry) => entry.status === "processing");

export function Documents({ query }) {
  const page = countIn(query.page) ?? 1;
  const status = STATUSES.find((one) => one === query.status);
  // One more than is shown tells whether there is another page.
  const asked = { status, limit: PAGE_SIZE + 1, offset: (page - 1) * PAGE_SIZE };
  const listing = useApi("documents", asked, { pollWhile: isBusy });
  useLayoutEffect(() => uploads.listen(listing.reload), []);

  const filter = html`
    <select
      aria-label="Status"
      value=${status ?? ""}
      onChange=${({ target }) => setQuery({ status: target.value, page: null })}
    >
      <option value="">Any status</option>
      ${STATUSES.map((one) => html`<option value=${one}>${label(one)}</option>`)}
    </select>
  `;
  const draw = (entries) => html`<${Listing} entries=${entries} page=${page} isAll=${!status && page === 1} />`;
  return html`
    <${Screen} title="Documents" actions=${filter}>
      ${hasRole("submitter") && html`<${UploadBox} />`}
      <${Loaded} from=${listing}>${draw}<//>
    <//>
  `;
}

function Listing({ entries, page, isAll }) {
  if (!entries.length) return html`<${Empty} title=${isAll ? "No documents yet" : "No such documents"} />`;
  const hasOlder = entries.length > PAGE_SIZE;
  const rows = entries.slice(0, PAGE_SIZE);
  const paging = html`
    <div class="actions">
      <${Button} disabled=${page === 1} onClick=${() => setQuery({ page: page - 1 })}>Newer<//>
      <${Button} disabled=${!hasOlder} onClick=${() => setQuery({ page: page + 1 })}>Older<//>
    </div>
  `;
  return html`
    <${Table} label="Documents" columns=${COLUMNS} rows=${rows} rowKey=${(entry) => entry.document_id} />
    ${(hasOlder || page > 1) && paging}
  `;
}
