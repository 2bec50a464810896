import { Button } from "../../components/button.js";
import { Empty, Loaded } from "../../components/notice.js";
import { Screen } from "../../components/screen.js";
import { counted } from "../../core/format.js";
import { useApi } from "../../core/loading.js";
import { countIn, navigate, setQuery } from "../../core/router.js";
import { useStateFor } from "../../core/state.js";
import { html, useLayoutEffect, useRef } from "../../core/ui.js";
import { Hit } from "./hit.js";

const STEP = 20;
const MOST_HITS = 1000; // that the service gives
const FILTERS = [
  { name: "party", title: "Party or vendor" },
  { name: "governing_law", title: "Governing law" },
  { name: "notice_within", title: "Notice due within (days)", type: "number", min: 0 },
];
const NAMES = ["q", ...FILTERS.map((filter) => filter.name)];

export function Search({ query }) {
  const asked = Object.fromEntries(NAMES.map((name) => [name, query[name] ?? ""]));
  const limit = Math.min(countIn(query.limit) ?? STEP, MOST_HITS);
  const isAsked = Object.values(asked).some(Boolean);
  const search = useApi(isAsked ? "search" : null, { ...asked, limit });

  // While more are loading the hits so far stay, and so the user's place among them.
  const [last] = useStateFor(JSON.stringify(asked), () => ({}));
  last.hits = search.data ?? last.hits;

  function onSearch(typed) {
    navigate("search", typed);
    search.reload();
  }

  const draw = (hits) => html`<${Hits} hits=${hits} limit=${limit} />`;
  return html`
    <${Screen} title="Search">
      <${SearchForm} asked=${asked} onSearch=${onSearch} />
      ${isAsked && html`<${Loaded} from=${{ ...search, data: last.hits }}>${draw}<//>`}
    <//>
  `;
}

function SearchForm({ asked, onSearch }) {
  const [typed, setTyped] = useStateFor(JSON.stringify(asked), () => asked);
  const words = useRef();
  useLayoutEffect(() => words.current.focus(), []);

  const bound = (name) => ({
    value: typed[name],
    onInput: ({ target }) => setTyped({ ...typed, [name]: target.value }),
  });
  const filter = ({ name, title, ...kind }) => html`<label>${title}<input ...${kind} ...${bound(name)} /></label>`;

  function onSubmit(event) {
    event.preventDefault();
    onSearch(typed);
  }

  return html`
    <form class="search-form" role="search" onSubmit=${onSubmit}>
      <div class="search-words">
        <input ref=${words} type="search" aria-label="Words" placeholder='Words, or "a phrase"' ...${bound("q")} />
        <${Button} kind="primary" type="submit">Search<//>
      </div>
      ${FILTERS.map(filter)}
    </form>
  `;
}

function Hits({ hits, limit }) {
  if (!hits.length) return html`<${Empty} title="Nothing matches">Every word must be on one page.<//>`;
  const mayHaveMore = hits.length === limit && limit < MOST_HITS;
  const showMore = () => setQuery({ limit: 2 * limit }, { replace: true });
  return html`
    <p class="quiet">${mayHaveMore && "The first "}${counted(hits.length, "hit")}</p>
    <ol class="hits">${hits.map((hit) => html`<${Hit} hit=${hit} />`)}</ol>
    ${mayHaveMore && html`<div class="actions"><${Button} onClick=${showMore}>Show more<//></div>`}
  `;
}
