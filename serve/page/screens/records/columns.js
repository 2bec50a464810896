// The columns of a kind's table. This browser remembers the last choice, for an address that names none.
import { Button } from "../../components/button.js";
import { Dialog } from "../../components/dialog.js";
import { setQuery } from "../../core/router.js";
import { session } from "../../core/session.js";
import { html, useLayoutEffect } from "../../core/ui.js";

const ALWAYS = "name"; // it leads to the record
const GROUPS = { field: "Fields", rule: "Rules", record: "About the record", detail: "Statuses, pages and quotations" };

const memoryOf = (kind) => `columns ${session.value.me.tenant} ${kind.name}`;

/** Their names. Remembered ones go into the address, so that a link shows the same table to others. */
export function useColumns(kind, asked) {
  const named = asked ?? localStorage.getItem(memoryOf(kind));
  useLayoutEffect(() => {
    if (named && !asked) setQuery({ columns: named }, { replace: true });
  });
  if (!named) return kind.default;
  const offered = new Set(kind.columns.map((column) => column.name));
  return [...new Set([ALWAYS, ...named.split(",")])].filter((name) => offered.has(name));
}

export function ColumnChooser({ kind, chosen, onClose }) {
  function toggle(name) {
    const names = chosen.includes(name) ? chosen.filter((one) => one !== name) : [...chosen, name];
    localStorage.setItem(memoryOf(kind), names.join(","));
    setQuery({ columns: names.join(",") }, { replace: true });
  }

  function reset() {
    localStorage.removeItem(memoryOf(kind));
    setQuery({ columns: null }, { replace: true });
  }

  const box = ({ name, label }) => html`
    <label class="inline">
      <input type="checkbox" checked=${chosen.includes(name)} disabled=${name === ALWAYS} onChange=${() => toggle(name)} />
      ${label}
    </label>
  `;
  function group([name, title]) {
    const columns = kind.columns.filter((column) => column.group === name);
    if (!columns.length) return null;
    return html`
      <details open=${name !== "detail"}>
        <summary>${title}</summary>
        <div class="column-boxes">${columns.map(box)}</div>
      </details>
    `;
  }

  return html`
    <${Dialog} title="Columns" class="column-chooser" onClose=${onClose}>
      <div class="stack column-groups">${Object.entries(GROUPS).map(group)}</div>
      <div class="actions">
        <${Button} onClick=${reset}>Back to the usual ones<//>
        <${Button} kind="primary" onClick=${onClose}>Done<//>
      </div>
    <//>
  `;
}
