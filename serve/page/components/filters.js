// The filters that tables and search share. The service reads what is typed, and says what it cannot read.
import { label } from "../core/format.js";
import { html, useState } from "../core/ui.js";
import { ANSWERS } from "./badge.js";
import { Button } from "./button.js";
import { ask, QueryBox, Select } from "./query_controls.js";

const USUAL = ["party", "date_from", "date_to", "min_amount", "max_amount", "status"];
const MORE = ["date_field", "currency", "governing_law", "notice_within", "expires_within", "rule"];
const STATUSES = ["accepted", "needs_review", "rejected", "failed"].map((status) => [status, label(status)]);

/** Those that an address has, with its kind. */
export function filtersIn(query) {
  const given = ["kind", ...USUAL, ...MORE].filter((name) => query[name]);
  return Object.fromEntries(given.map((name) => [name, query[name]]));
}

/** `kinds` are those of `GET /records/kinds`. The first stands for all of them. */
export const kindIn = (query, kinds) => kinds.find((kind) => kind.name === query.kind) ?? kinds[0];

/** Rules and fields belong to one kind. */
export const forKind = (kind) => ({ kind, rule: null, date_field: null });

export function Filters({ query, kind, children }) {
  const moreCount = MORE.filter((name) => query[name]).length;
  const [showsMore, setShowsMore] = useState(moreCount > 0);
  const isFiltered = [...USUAL, ...MORE].some((name) => query[name]);
  const clear = () => ask(Object.fromEntries([...USUAL, ...MORE].map((name) => [name, null])));

  const box = (name, title, placeholder) =>
    html`<label>${title}<${QueryBox} name=${name} value=${query[name]} placeholder=${placeholder} /></label>`;
  const select = (name, title, any, options) => html`
    <label>
      ${title}
      <${Select} value=${query[name]} any=${any} options=${options} onSelect=${(value) => ask({ [name]: value })} />
    </label>
  `;
  const boxFor = (column, name, title) =>
    (query[name] || kind.columns.some((one) => one.name === column)) && box(name, title);
  const dates = kind.columns.filter(({ type, group }) => type === "date" && group === "field");

  const more = html`
    ${select(
      "date_field",
      "From and To go by",
      "The main date",
      dates.map((one) => [one.name, one.label]),
    )}
    ${box("currency", "Currency", "e.g. EUR")}
    ${boxFor("governing_law", "governing_law", "Governing law")}
    ${boxFor("notice_deadline", "notice_within", "Notice within (days)")}
    ${boxFor("expiration_date", "expires_within", "Ends within (days)")}
    <${Rules} names=${kind.rules} asked=${query.rule} />
  `;
  return html`
    <div class="filters" role="group" aria-label="Filters">
      ${children}
      ${box("party", "Party or vendor")}
      ${box("date_from", "From", "e.g. Q2 2026")}
      ${box("date_to", "To", "e.g. June 2026")}
      ${box("min_amount", "Amount from")}
      ${box("max_amount", "Amount to")}
      ${select("status", "Status", "Any", STATUSES)}
      ${showsMore && more}
      <div class="row filter-buttons">
        <${Button} kind="plain" aria-expanded=${showsMore} onClick=${() => setShowsMore(!showsMore)}>
          ${showsMore ? "Fewer filters" : "More filters"}${!showsMore && moreCount > 0 && ` (${moreCount} set)`}
        <//>
        ${isFiltered && html`<${Button} kind="plain" onClick=${clear}>Clear filters<//>`}
      </div>
    </div>
  `;
}

/** The address has them as `NAME=ANSWER`, with commas between. */
function Rules({ names, asked }) {
  const answers = Object.fromEntries(asked?.split(",").map((one) => one.split("=")) ?? []);

  function answer(name, value) {
    const given = Object.entries({ ...answers, [name]: value }).filter(([, one]) => one);
    ask({ rule: given.map((pair) => pair.join("=")).join(",") });
  }

  const options = Object.entries(ANSWERS);
  return names.map(
    (name) => html`
      <label>
        ${label(name)}
        <${Select} value=${answers[name]} any="Any" options=${options} onSelect=${(value) => answer(name, value)} />
      </label>
    `,
  );
}
