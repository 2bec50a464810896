import { AnswerBadge, Badge, DirectionBadge, StatusBadge } from "../../components/badge.js";
import { ask } from "../../components/query_controls.js";
import { Table } from "../../components/table.js";
import { formatField, formatKind, formatTime, formatValue, label } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";

const FIGURES = ["money", "number", "integer", "percent"];
const LARGEST_FIRST = ["money", "moment"];
const LONGEST_LINE = 24; // characters. A longer text wraps.

const recordLink = (id, text) => html`<a href=${href(`record/${id}`)} title=${text}>${text}</a>`;

const BY_NAME = {
  name: (name, row) => html`
    <div class="row record-name">
      ${recordLink(row.document_id, name)}
      <${DirectionBadge} direction=${row.direction} />
      ${row.duplicate_of && row.status !== "accepted" && html`<${Badge} tone="warning">Duplicate<//>`}
    </div>
  `,
  status: (status) => html`<${StatusBadge} status=${status} />`,
  schema: formatKind,
  direction: label,
  duplicate_of: (id) => recordLink(id, "The first copy"),
  notice_deadline: (day, row) => html`
    ${formatValue(day)} ${row.is_doubtful && html`<${Badge} tone="warning">Doubtful<//>`}
  `,
};
const BY_TYPE = {
  answer: (answer) => html`<${AnswerBadge} answer=${answer} />`,
  moment: formatTime,
  percent: (share) => `${share}%`,
};

function cell({ name, type }, row) {
  const value = row.cells[name];
  if (row.unclear.includes(name)) return html`<${Badge} tone="warning">Unclear<//>`;
  if (value == null) return "";
  const draw = BY_NAME[name] ?? BY_TYPE[type];
  if (draw) return draw(value, row);
  const isAsPrinted = type === "text" && typeof value === "string";
  const text = isAsPrinted ? formatField({ value, text: value }, name) : formatValue(value, name);
  return text.length > LONGEST_LINE ? html`<span class="long-cell" title=${text}>${text}</span>` : text;
}

/** `sort` is a column's name, after a minus if the largest come first. */
function heading({ name, label, type, sortable }, sort) {
  if (!sortable) return { title: label };
  const order = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
  const descendsNext = order ? order === "ascending" : LARGEST_FIRST.includes(type);
  const onClick = () => ask({ sort: descendsNext ? `-${name}` : name });
  return { title: html`<button type="button" onClick=${onClick}>${label}</button>`, sort: order };
}

export function RecordTable({ columns, rows, sort }) {
  const shown = columns.map((column) => ({
    ...heading(column, sort),
    cell: (row) => cell(column, row),
    isNumber: FIGURES.includes(column.type),
  }));
  return html`
    <div class="record-table">
      <${Table} label="Records" columns=${shown} rows=${rows} rowKey=${(row) => row.document_id} />
    </div>
  `;
}
