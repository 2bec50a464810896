// A record's fields and rules. `view` has what is `current`, the record's `direction`, and the
// `documents` that its evidence may lie in.
import { AnswerBadge, Badge, StatusBadge } from "../../components/badge.js";
import { Items } from "../../components/items.js";
import { formatDate, formatField, isItemList, label, signed } from "../../core/format.js";
import { html } from "../../core/ui.js";
import { evidenceOf, nameOf, Quotations, RULE, show } from "./evidence.js";

/** `place` is what a click on it brings into view. */
function Line({ title, place, subject, view, children }) {
  const isCurrent = view.current.field === place.field && view.current.replaced === place.replaced;
  return html`
    <button type="button" class="field-line" aria-current=${isCurrent || undefined} onClick=${() => show(place)}>
      <span class="quiet">${title}</span>
      <span class="field-value">${children}</span>
    </button>
    ${isCurrent && html`<${Quotations} subject=${subject} view=${view} />`}
  `;
}

function Value({ name, field, direction }) {
  if (field.status === "not_found") return html`<span class="quiet">No longer applies</span>`;
  if (field.status === "found") {
    return html`<span>${formatField({ ...field, value: signed(field.value, direction, name) }, name)}</span>`;
  }
  const readings = field.candidates.map((one) => formatField(one, name) || one.text);
  return html`
    <${StatusBadge} status=${field.status} />
    ${readings.length > 0 && html`<span>${readings.join(" or ")}</span>`}
  `;
}

/** Only where there is more than one document to come from. */
function Origin({ field, documents }) {
  const ids = new Set(evidenceOf(field).map((piece) => piece.document_id));
  const isPlain = !field.document_id && [...ids].every((id) => id === documents[0].document_id);
  if (documents.length === 1 || !ids.size || isPlain) return null;
  const names = [...ids].map((id) => nameOf(id, documents)).join(" and ");
  return html`<small class="quiet">${names}${field.since && `, since ${formatDate(field.since)}`}</small>`;
}

const Reviewed = ({ field }) => field.reviewed && html`<${Badge} tone="good">Reviewed<//>`;

function List({ name, field, view: { current, direction } }) {
  return html`
    <section class="field-list">
      <div class="row"><h2>${label(name)}</h2><${Reviewed} field=${field} /></div>
      <${Items}
        name=${name}
        items=${signed(field.value, direction, name)}
        current=${current.field === name ? current.item - 1 : undefined}
        onShow=${(index) => show({ field: name, item: index + 1 })}
      />
    </section>
  `;
}

function Field({ name, field, view }) {
  if (isItemList(field.value)) return html`<${List} name=${name} field=${field} view=${view} />`;
  const title = html`<span class="replaced">Replaces<span class="visually-hidden"> ${label(name)}</span></span>`;
  const replaced = (earlier, index) => html`
    <${Line} title=${title} place=${{ field: name, replaced: index + 1 }} subject=${earlier} view=${view}>
      <s><${Value} name=${name} field=${earlier} /></s>
      <${Origin} field=${earlier} documents=${view.documents} />
    <//>
  `;
  return html`
    <${Line} title=${label(name)} place=${{ field: name }} subject=${field} view=${view}>
      <${Value} name=${name} field=${field} direction=${view.direction} />
      <${Reviewed} field=${field} />
      ${field.reason && html`<small class="quiet">${field.reason}</small>`}
      <${Origin} field=${field} documents=${view.documents} />
    <//>
    ${field.replaced?.map(replaced)}
  `;
}

/** `fields` are pairs of a name and a field, or a term in force. */
export function Fields({ title, fields, view }) {
  const isAbsent = ([, field]) => field.status === "not_found" && !field.replaced?.length;
  const present = fields.filter((entry) => !isAbsent(entry));
  const absent = fields.filter(isAbsent).map(([name]) => label(name));
  return html`
    <div class="fields">
      ${title && present.length > 0 && html`<h2>${title}</h2>`}
      ${present.map(([name, field]) => html`<${Field} key=${name} name=${name} field=${field} view=${view} />`)}
      ${absent.length > 0 && html`<p class="quiet absent"><small>Not found: ${absent.join(", ")}</small></p>`}
    </div>
  `;
}

export function Rules({ rules, view }) {
  const rule = ([name, verdict]) => html`
    <${Line} title=${label(name)} place=${{ field: RULE + name }} subject=${verdict} view=${view}>
      <${AnswerBadge} answer=${verdict.answer} />
      <small class="quiet">${verdict.reason}</small>
    <//>
  `;
  if (!Object.keys(rules).length) return null;
  return html`
    <section class="fields">
      <h2>Rules</h2>
      ${Object.entries(rules).map(rule)}
    </section>
  `;
}
