// `#record/ID`. Its query holds the `version`, the `field` and `item` in view, the `page`, and from a
// search the phrases to `find`, one on each line, `near` some text.
import { Issues, Loaded } from "../../components/notice.js";
import { Screen, SideBySide } from "../../components/screen.js";
import { api } from "../../core/api.js";
import { isItemList } from "../../core/format.js";
import { useApi, useLoaded } from "../../core/loading.js";
import { countIn, setQuery } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { Viewer } from "../../viewer/viewer.js";
import { evidenceFor, Fields } from "./fields.js";
import { Heading } from "./heading.js";
import { Related } from "./related.js";

async function load(id, version, signal) {
  const path = `documents/${id}`;
  const [record, versions] = await Promise.all([
    api(version ? `${path}/extractions/${version}` : path, { signal }),
    api(`${path}/versions`, { signal }),
  ]);
  return { record, versions };
}

export function Record({ parts: [id], query }) {
  const version = countIn(query.version);
  const loaded = useLoaded(`${id} ${version}`, (signal) => load(id, version, signal), {
    pollWhile: ({ record }) => record.status === "processing",
  });
  if (!loaded.data) return html`<${Screen} title="Record"><${Loaded} from=${loaded} /><//>`;

  const { record, versions } = loaded.data;
  const direction = versions.find((one) => one.version === record.version)?.direction;
  const current = { name: query.field, item: countIn(query.item) };
  const show = (field, item) => setQuery({ field, item, page: null, find: null, near: null }, { replace: true });
  const viewer = html`<${Source} record=${record} marks=${evidenceFor(record, current)} query=${query} />`;
  return html`
    <${SideBySide} title=${record.name} viewer=${viewer}>
      <${Heading} record=${record} versions=${versions} direction=${direction} />
      <${Issues} issues=${record.issues} />
      <${Related} record=${record} />
      <${Fields} record=${record} direction=${direction} current=${current} onShow=${show} />
    <//>
  `;
}

/** The document that the marks lie in: the record's own, or else an exhibit. */
function Source({ record, marks, query }) {
  const isElsewhere = marks.length > 0 && marks.every((piece) => piece.document_id !== record.document_id);
  const exhibit = useApi(isElsewhere ? `documents/${marks[0].document_id}/extractions/${marks[0].version}` : null);
  // A long list, such as the obligations, would mark most of the page.
  const single = Object.values(record.fields).filter((field) => !isItemList(field.value));
  const draw = (shown) => html`
    <${Viewer}
      record=${shown}
      marks=${marks}
      faintMarks=${query.find ? [] : single.flatMap((field) => field.evidence)}
      found=${query.find && { phrases: query.find.split("\n"), near: query.near }}
      page=${countIn(query.page)}
      onPage=${(page) => setQuery({ page }, { replace: true })}
    />
  `;
  return isElsewhere ? html`<${Loaded} from=${exhibit}>${draw}<//>` : draw(record);
}
