// The agreements in one state, the most pressing first. A bar shows the time that each has left.
import { Badge } from "../../components/badge.js";
import { Loaded } from "../../components/notice.js";
import { Pager } from "../../components/pager.js";
import { addDays, daysBetween, formatCount, formatDate } from "../../core/format.js";
import { useApi, useSteady } from "../../core/loading.js";
import { href, setQuery } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { dayOf, Doubts, explanation, isDated, timeLeft, toneOf } from "./wording.js";

const PAGE_SIZE = 25;

export function Group({ state, title, count, page, asked, lastDay }) {
  const lines = useSteady(useApi("deadlines", { ...asked, state, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE }));
  const onPage = (page) => setQuery({ group: state, page });
  const id = `deadlines-${state}`;
  const draw = ({ as_of, items }) => html`<${Lines} items=${items} asOf=${as_of} lastDay=${lastDay} asked=${asked} />`;
  return html`
    <section class="stack" aria-labelledby=${id} aria-busy=${lines.isStale}>
      <h2 id=${id} tabindex="-1">${title} <span class="quiet">${formatCount(count)}</span></h2>
      <${Loaded} from=${lines}>${draw}<//>
      <${Pager} label=${`Pages of: ${title}`} page=${page} size=${PAGE_SIZE} total=${count} onPage=${onPage} />
    </section>
  `;
}

function Lines({ items, asOf, lastDay, asked }) {
  const hasDates = items.some(isDated);
  const days = hasDates ? Math.max(1, daysBetween(asOf, lastDay ?? items.at(-1).due)) : undefined;
  const line = (one) => html`<${Line} key=${one.document_id} line=${one} asOf=${asOf} days=${days} asked=${asked} />`;
  return html`
    <div class="deadline-list">
      ${hasDates && html`<${Axis} first=${asOf} last=${addDays(asOf, days)} />`}
      <ol>${items.map(line)}</ol>
    </div>
  `;
}

function Axis({ first, last }) {
  return html`
    <div class="deadline-axis quiet" aria-hidden="true">
      <div><span>${formatDate(first)}</span><span>${formatDate(last)}</span></div>
    </div>
  `;
}

function Line({ line, asOf, days, asked }) {
  const about = [line.title, line.parties.join(", ")].filter(Boolean).join(" · ");
  const place = { as_of: asked.as_of, field: line.state.startsWith("notice") ? "notice_deadline" : "expiration_date" };
  const left = isDated(line) && `${Math.min(100, (100 * daysBetween(asOf, line.due)) / days)}%`;
  return html`
    <li class="deadline" data-tone=${toneOf(line, asOf)}>
      <div class="deadline-day">
        <b>${dayOf(line)}</b>
        ${left && html`<small>${timeLeft(line, asOf)}</small>`}
      </div>
      <div class="deadline-about">
        <div class="row">
          <a href=${href(`record/${line.document_id}`, place)} title=${line.name}>${line.name}</a>
          ${line.doubtful && html`<${Badge} tone="warning">Doubtful<//>`}
        </div>
        ${about && html`<small class="quiet" title=${about}>${about}</small>`}
        <small>${explanation(line)}</small>
        <${Doubts} doubts=${line.doubts} />
      </div>
      ${left && html`<div class="deadline-track" aria-hidden="true"><div style=${{ width: left }} /></div>`}
    </li>
  `;
}
