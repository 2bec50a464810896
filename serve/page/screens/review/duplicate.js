// A duplicate's main values beside those of the first copy.
import { StatusBadge } from "../../components/badge.js";
import { Button } from "../../components/button.js";
import { Table } from "../../components/table.js";
import { formatField, label } from "../../core/format.js";
import { href } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { canDecide, decide } from "./model/deciding.js";
import { checkedField } from "./model/values.js";

const COLUMNS = [
  { title: "Field", cell: ({ name }) => label(name) },
  { title: "This one", cell: ({ own, first }) => (own === first ? own : html`<mark>${own || "–"}</mark>`) },
  { title: "First copy", cell: ({ first }) => first || "–" },
];

export function Duplicate({ task, isShown, onToggle }) {
  const { first_copy: first, forms } = task.value.opened;
  const rows = Object.keys(forms)
    .filter((name) => forms[name].critical && name in first.fields)
    .map((name) => ({
      name,
      own: formatField(checkedField(task.value, name), name),
      first: formatField(first.fields[name], name),
    }))
    .filter(({ name, own, first }) => forms[name].required || own !== first);
  const reject = () => decide(task, "reject", { note: `A duplicate of ${first.name}` });
  return html`
    <section class="review-duplicate stack" aria-label="Duplicate">
      <div class="row">
        <span>First copy:</span>
        <a href=${href(`record/${first.document_id}`)}>${first.name}</a>
        <${StatusBadge} status=${first.status} />
      </div>
      ${rows.length > 0 && html`<${Table} label="Both copies" columns=${COLUMNS} rows=${rows} />`}
      <div class="row review-small">
        ${canDecide(task, "reject") && html`<${Button} onClick=${reject}>Reject as a duplicate<//>`}
        <${Button} shortcut="d" onClick=${onToggle}>${isShown ? "Hide" : "Show"} the first copy<//>
      </div>
    </section>
  `;
}
