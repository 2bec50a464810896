// `#records`. Its query holds the `kind`, the filters, the `columns`, the `sort` and the `page`.
import { Button } from "../../components/button.js";
import { Choices } from "../../components/choices.js";
import { Download } from "../../components/download.js";
import { Filters, filtersIn, forKind, kindIn } from "../../components/filters.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Pager } from "../../components/pager.js";
import { Screen } from "../../components/screen.js";
import { counted, formatCount, formatKind } from "../../core/format.js";
import { useApi, useSteady } from "../../core/loading.js";
import { countIn, href, setQuery } from "../../core/router.js";
import { html, useState } from "../../core/ui.js";
import { ColumnChooser, useColumns } from "./columns.js";
import { RecordTable } from "./record_table.js";
import { Totals } from "./totals.js";

const PAGE_SIZE = 50;
const FORMATS = { xlsx: "Spreadsheet", csv: "CSV", parquet: "Parquet" };

export function Records({ query }) {
  const kinds = useApi("records/kinds");
  if (kinds.data?.[0].count) return html`<${Register} query=${query} kinds=${kinds.data} />`;
  const drawEmpty = () => html`<${Empty} title="No records yet">Each document gets one once it has been read.<//>`;
  return html`<${Screen} title="Records" isWide><${Loaded} from=${kinds}>${drawEmpty}<//><//>`;
}

function Register({ query, kinds }) {
  const kind = kindIn(query, kinds);
  const page = countIn(query.page) ?? 1;
  const columns = useColumns(kind, query.columns);
  const view = { ...filtersIn(query), columns: columns.join(","), sort: query.sort };
  const table = useSteady(useApi("records", { ...view, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE }));
  const [isChoosing, setChoosing] = useState(false);

  const choice = (one) => ({
    title: html`${one.name ? formatKind(one.name) : "All"} <small>${formatCount(one.count)}</small>`,
    href: href("records", { ...filtersIn(query), ...forKind(one.name) }),
    isCurrent: one.name === (query.kind ?? null),
  });
  const download = ([format, title]) => html`
    <${Download} path="records/export" query=${{ ...view, format }} name=${`${kind.name ?? "records"}.${format}`}>
      ${title}
    <//>
  `;
  const actions = html`
    <${Button} onClick=${() => setChoosing(true)}>Columns<//>
    ${Object.entries(FORMATS).map(download)}
  `;
  const draw = (answer) => html`<${Answer} table=${answer} page=${page} isStale=${table.isStale} />`;
  return html`
    <${Screen} title="Records" actions=${actions} isWide>
      <${Choices} label="Kinds" choices=${kinds.map(choice)} />
      <${Filters} query=${query} kind=${kind} />
      <${Loaded} from=${table}>${draw}<//>
      ${isChoosing && html`<${ColumnChooser} kind=${kind} chosen=${columns} onClose=${() => setChoosing(false)} />`}
    <//>
  `;
}

function Answer({ table, page, isStale }) {
  if (!table.count) return html`<${Empty} title="No record meets these filters" />`;
  return html`
    <div class="stack" aria-busy=${isStale}>
      <h2 aria-live="polite">${counted(table.count, "record")}</h2>
      <${Totals} ...${table.totals} />
      <${RecordTable} ...${table} />
      <${Pager} page=${page} size=${PAGE_SIZE} total=${table.count} onPage=${(page) => setQuery({ page })} />
    </div>
  `;
}
