import { Button } from "../../components/button.js";
import { Filters, filtersIn, forKind, kindIn } from "../../components/filters.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Pager } from "../../components/pager.js";
import { ask, QueryBox, Select } from "../../components/query_controls.js";
import { Screen } from "../../components/screen.js";
import { counted, formatKind } from "../../core/format.js";
import { useApi, useSteady } from "../../core/loading.js";
import { countIn, setQuery } from "../../core/router.js";
import { html, useLayoutEffect, useRef } from "../../core/ui.js";
import { Hit } from "./hit.js";

const PAGE_SIZE = 20;

export function Search({ query }) {
  const page = countIn(query.page) ?? 1;
  const asked = { q: query.q, ...filtersIn(query) };
  const isAsked = Object.values(asked).some(Boolean);
  const paging = { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const search = useSteady(useApi(isAsked ? "search" : null, { ...asked, ...paging }, { as: "counted" }), isAsked);

  const drawFilters = (kinds) => html`<${KindAndFilters} query=${query} kinds=${kinds} />`;
  const drawHits = (hits) => html`<${Hits} ...${hits} page=${page} isStale=${search.isStale} />`;
  return html`
    <${Screen} title="Search">
      <${Words} words=${query.q} onSearch=${search.reload} />
      <${Loaded} from=${useApi("records/kinds")}>${drawFilters}<//>
      ${isAsked && html`<${Loaded} from=${search}>${drawHits}<//>`}
    <//>
  `;
}

function Words({ words, onSearch }) {
  const box = useRef();
  useLayoutEffect(() => box.current.focus(), []);

  function onSubmit(event) {
    event.preventDefault();
    onSearch();
  }

  return html`
    <form class="search-words" role="search" onSubmit=${onSubmit}>
      <${QueryBox} inputRef=${box} name="q" value=${words} type="search" aria-label="Words" placeholder='Words, or "a phrase"' />
      <${Button} kind="primary" type="submit">Search<//>
    </form>
  `;
}

function KindAndFilters({ query, kinds }) {
  const options = kinds.slice(1).map(({ name }) => [name, formatKind(name)]);
  return html`
    <${Filters} query=${query} kind=${kindIn(query, kinds)}>
      <label>
        Kind
        <${Select} value=${query.kind} any="Any" options=${options} onSelect=${(name) => ask(forKind(name))} />
      </label>
    <//>
  `;
}

function Hits({ items, total, isExact, page, isStale }) {
  if (!total) return html`<${Empty} title="Nothing matches">Every word must be on one page.<//>`;
  return html`
    <div class="stack" aria-busy=${isStale}>
      <p class="quiet" aria-live="polite">${!isExact && "More than "}${counted(total, "hit")}</p>
      ${items.length > 0 && html`<ol class="hits">${items.map((hit) => html`<${Hit} hit=${hit} />`)}</ol>`}
      <${Pager} page=${page} size=${PAGE_SIZE} total=${total} isExact=${isExact} onPage=${(page) => setQuery({ page })} />
    </div>
  `;
}
