// Every item of a list field: as a table, or one below the other where they hold sentences.
import { filledKeys, formatValue, isMoney, label } from "../core/format.js";
import { html } from "../core/ui.js";
import { Table } from "./table.js";

const LONGEST_CELL = 60; // characters

/** With `onShow(index)`, each item has a button for its evidence. `current` is an index. */
export function Items({ name, items, current, onShow }) {
  const keys = [...new Set(items.flatMap(filledKeys))];
  const isLong = (item) => keys.some((key) => formatValue(item[key], key).length > LONGEST_CELL);

  function source(item, index) {
    const page = item.evidence?.[0]?.page;
    if (!onShow || !page) return null;
    const title = `Show item ${index + 1} of ${label(name)} on p. ${page}`;
    return html`
      <button type="button" class="source" aria-label=${title} onClick=${() => onShow(index)}>
        p. ${page}
      </button>
    `;
  }

  if (items.some(isLong)) {
    const entry = (item, index) => html`
      <li aria-current=${index === current || undefined}>
        <${Pairs} item=${item} />
        ${source(item, index)}
      </li>
    `;
    return html`<ol class="items" aria-label=${label(name)}>${items.map(entry)}</ol>`;
  }

  const columns = keys.map((key) => ({
    title: label(key),
    cell: (item) => formatValue(item[key], key),
    isNumber: items.every((item) => isFigure(item[key])),
  }));
  const sourceTitle = html`<span class="visually-hidden">Source</span>`;
  if (onShow) columns.push({ title: sourceTitle, cell: source, isNumber: true });
  const isCurrent = (item, index) => index === current;
  return html`<${Table} label=${label(name)} columns=${columns} rows=${items} isCurrent=${isCurrent} />`;
}

const isFigure = (value) => value == null || isMoney(value) || /^-?[\d.]+$/.test(value);

function Pairs({ item }) {
  const pair = (key) => html`<dt>${label(key)}</dt><dd>${formatValue(item[key], key)}</dd>`;
  return html`<dl>${filledKeys(item)
    .filter((key) => item[key] !== false)
    .map(pair)}</dl>`;
}
