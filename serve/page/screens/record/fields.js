// A record's fields and rules. `current` is `{ name, item }`: the one whose evidence is in view,
// with the number of one of its items, from 1. A rule's name has a prefix.
import { Badge, StatusBadge } from "../../components/badge.js";
import { Items } from "../../components/items.js";
import { formatField, isItemList, label, signed } from "../../core/format.js";
import { html } from "../../core/ui.js";

const RULE = "rule:";
const ANSWERS = {
  true: { tone: "good", text: "Met" },
  false: { tone: "bad", text: "Not met" },
  unknown: { tone: "warning", text: "Unknown" },
};

export function evidenceFor({ fields, rules }, { name = "", item }) {
  const field = name.startsWith(RULE) ? rules[name.slice(RULE.length)] : fields[name];
  if (item) return field?.value?.[item - 1]?.evidence ?? [];
  if (field?.evidence?.length) return field.evidence;
  return field?.candidates?.flatMap((candidate) => candidate.evidence) ?? [];
}

function Line({ title, isCurrent, onClick, children }) {
  return html`
    <button type="button" class="field-line" aria-current=${isCurrent || undefined} onClick=${onClick}>
      <span class="quiet">${title}</span>
      <span class="field-value">${children}</span>
    </button>
  `;
}

function Unsettled({ name, field }) {
  const readings = field.candidates.map((one) => formatField(one, name) || one.text);
  return html`
    <${StatusBadge} status=${field.status} />
    ${readings.length > 0 && html`<span>${readings.join(" or ")}</span>`}
    ${field.reason && html`<small class="quiet">${field.reason}</small>`}
  `;
}

function Field({ name, field, direction, current, onShow }) {
  const isCurrent = current.name === name;
  const value = signed(field.value, direction, name);
  const reviewed = field.reviewed && html`<${Badge} tone="good">Reviewed<//>`;
  if (isItemList(value)) {
    return html`
      <section class="field-list">
        <div class="row"><h2>${label(name)}</h2>${reviewed}</div>
        <${Items}
          name=${name}
          items=${value}
          current=${isCurrent ? current.item - 1 : undefined}
          onShow=${(index) => onShow(name, index + 1)}
        />
      </section>
    `;
  }
  const shown =
    field.status === "found"
      ? html`<span>${formatField({ ...field, value }, name)}</span>`
      : html`<${Unsettled} name=${name} field=${field} />`;
  return html`
    <${Line} title=${label(name)} isCurrent=${isCurrent} onClick=${() => onShow(name)}>${shown}${reviewed}<//>
  `;
}

function Rule({ name, verdict, current, onShow }) {
  const { tone, text } = ANSWERS[verdict.answer];
  return html`
    <${Line} title=${label(name)} isCurrent=${current.name === RULE + name} onClick=${() => onShow(RULE + name)}>
      <${Badge} tone=${tone}>${text}<//>
      <small class="quiet">${verdict.reason}</small>
    <//>
  `;
}

export function Fields({ record, ...shared }) {
  const fields = Object.entries(record.fields);
  const isAbsent = ([, field]) => field.status === "not_found";
  const present = fields.filter((entry) => !isAbsent(entry));
  const absent = fields.filter(isAbsent).map(([name]) => label(name));
  const rules = Object.entries(record.rules);
  return html`
    <div class="fields">
      ${present.map(([name, field]) => html`<${Field} key=${name} name=${name} field=${field} ...${shared} />`)}
    </div>
    ${
      rules.length > 0 &&
      html`
      <section class="fields">
        <h2>Rules</h2>
        ${rules.map(([name, verdict]) => html`<${Rule} name=${name} verdict=${verdict} ...${shared} />`)}
      </section>
    `
    }
    ${absent.length > 0 && html`<p class="quiet"><small>Not found: ${absent.join(", ")}</small></p>`}
  `;
}
