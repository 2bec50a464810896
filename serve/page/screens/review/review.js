import { Badge, DirectionBadge } from "../../components/badge.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { Table } from "../../components/table.js";
import { formatKind, formatMoney, formatValue, label } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";

const COLUMNS = [
  {
    title: "Name",
    cell: (item) => html`
      <div class="row">
        <a href=${href(`record/${item.document_id}`)}>${item.name}</a>
        <${DirectionBadge} direction=${item.direction} />
      </div>
    `,
  },
  { title: "Band", cell: (item) => html`<${Badge} tone=${item.is_late && "bad"}>${label(item.band)}<//>` },
  { title: "Kind", cell: (item) => formatKind(item.kind), isMinor: true },
  { title: "Deadline", cell: (item) => formatValue(item.deadline), isMinor: true },
  { title: "Amount", cell: (item) => formatMoney(item.amount, item.currency), isNumber: true },
];

function Queue({ items }) {
  if (!items.length) {
    return html`<${Empty} title="Nothing left to review">Records that need a person appear here.<//>`;
  }
  return html`<${Table} label="Queue" columns=${COLUMNS} rows=${items} />`;
}

export function Review() {
  const queue = useApi("review/queue", { limit: 200 });
  return html`
    <${Screen} title="Review">
      <${Loaded} from=${queue}>${({ items }) => html`<${Queue} items=${items} />`}<//>
    <//>
  `;
}
