import { Button } from "../../components/button.js";
import { label } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { href } from "../../core/router.js";
import { useStateFor } from "../../core/state.js";
import { html } from "../../core/ui.js";

const AT_A_TIME = 20; // each name is a request

function Link({ relation, document_id }) {
  const { data, error } = useApi(`documents/${document_id}`);
  const link = data && html`<a href=${href(`record/${document_id}`)}>${data.name}</a>`;
  const start = data?.page_range && html`<span class="quiet">from page ${data.page_range[0]}</span>`;
  return html`<dt>${label(relation)}</dt><dd>${link ?? error?.message ?? "…"} ${start}</dd>`;
}

/** The file that a record is part of, its own parts, and the records that it is linked to. */
export function Related({ record }) {
  const [count, setCount] = useStateFor(record.document_id, () => AT_A_TIME);
  const links = [
    ...(record.parent_id ? [{ relation: "part_of", document_id: record.parent_id }] : []),
    ...record.parts.map((document_id, index) => ({ relation: `part_${index + 1}`, document_id })),
    ...record.links,
  ];
  if (!links.length) return null;
  return html`
    <dl class="related">${links.slice(0, count).map((link) => html`<${Link} ...${link} />`)}</dl>
    ${links.length > count && html`<${Button} onClick=${() => setCount(count + AT_A_TIME)}>Show more<//>`}
  `;
}
