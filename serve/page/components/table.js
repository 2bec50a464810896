import { classes, html } from "../core/ui.js";

/**
 * Each column is `{ title, cell(row) }`. One that `isNumber` stands to the right, and one that
 * `isMinor` is left out on a phone. `sort` is its `aria-sort`.
 */
export function Table({ label, columns, rows, rowKey, isCurrent }) {
  const classOf = (column) => classes(column.isNumber && "number", column.isMinor && "minor");
  const heading = (column) =>
    html`<th scope="col" class=${classOf(column)} aria-sort=${column.sort}>${column.title}</th>`;
  const line = (row, index) => html`
    <tr key=${rowKey?.(row) ?? index} aria-current=${isCurrent?.(row, index) || undefined}>
      ${columns.map((column) => html`<td class=${classOf(column)}>${column.cell(row, index)}</td>`)}
    </tr>
  `;
  // It can be focused, so that the keyboard can scroll a wide one.
  return html`
    <div class="table" role="group" aria-label=${label} tabindex="0">
      <table>
        <thead><tr>${columns.map(heading)}</tr></thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    </div>
  `;
}
