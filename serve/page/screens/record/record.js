// `#record/ID`. Its query holds the `version`, the day `as_of` which its terms are shown, what is in view
// (see evidence.js), the `page`, and the words that a search has `found`.
import { Issues, Loaded, Problem } from "../../components/notice.js";
import { Screen, SideBySide } from "../../components/screen.js";
import { isItemList } from "../../core/format.js";
import { countIn, setQuery } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { Viewer } from "../../viewer/viewer.js";
import { inView, marksFor } from "./evidence.js";
import { Family } from "./family.js";
import { Fields, Rules } from "./fields.js";
import { foundIn } from "./found.js";
import { Heading } from "./heading.js";
import { useRecord } from "./loading.js";
import { Related } from "./related.js";
import { NextDeadline, Terms } from "./terms.js";

export const Record = ({ parts: [id], query }) => html`<${OneRecord} key=${id} id=${id} query=${query} />`;

function OneRecord({ id, query }) {
  const loaded = useRecord(id, query);
  if (!loaded.data || loaded.error?.status === 404) {
    return html`<${Screen} title="Record"><${Loaded} from=${{ ...loaded, data: undefined }} /><//>`;
  }

  const { record, family, direction } = loaded.data;
  // An amendment's family is that of its agreement. Its own record says what it says itself.
  const isAgreement = family?.document_id === id;
  const { terms = {}, rules } = isAgreement ? family : record;
  const inForce = { ...record, rules, fields: { ...record.fields, ...terms } };
  const stated = Object.entries(record.fields).filter(([name]) => !(name in terms));
  const documents = [record, ...(family?.members ?? []).filter((member) => !member.suggested)];
  const view = { current: inView(query), direction, documents };

  const viewer = html`<${Source} record=${inForce} marks=${marksFor(inForce, view.current)} query=${query} />`;
  return html`
    <${SideBySide} title=${record.name} viewer=${viewer}>
      ${loaded.error && html`<${Problem} error=${loaded.error} onRetry=${loaded.reload} />`}
      <${Heading} ...${loaded.data} />
      ${isAgreement && html`<${NextDeadline} family=${family} />`}
      <${Issues} issues=${record.issues} />
      <${Related} record=${record} family=${family} />
      ${isAgreement && html`<${Terms} family=${family} asOf=${query.as_of} view=${view} />`}
      ${family && html`<${Family} family=${family} ownId=${id} onChange=${loaded.watch} />`}
      <${Fields} title=${family && "In this document"} fields=${stated} view=${view} />
      <${Rules} rules=${rules} view=${view} />
    <//>
  `;
}

function Source({ record, marks, query }) {
  // A long list, such as the obligations, would mark most of the page.
  const single = Object.values(record.fields).filter((field) => !isItemList(field.value));
  return html`
    <${Viewer}
      record=${record}
      marks=${marks}
      faintMarks=${query.found ? [] : single.flatMap((field) => field.evidence)}
      found=${foundIn(query)}
      page=${countIn(query.page)}
      onPage=${(page) => setQuery({ page }, { replace: true })}
    />
  `;
}
