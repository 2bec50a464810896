// `#deadlines`. Its query holds the days that it looks ahead, `within`, the day `as_of` which, a `party`,
// and the `page` of one `group`.
import { Button } from "../../components/button.js";
import { Choices } from "../../components/choices.js";
import { Download } from "../../components/download.js";
import { Loaded, Notice } from "../../components/notice.js";
import { AsOf, QueryBox } from "../../components/query_controls.js";
import { Screen } from "../../components/screen.js";
import { addDays, counted, formatCount, formatDate } from "../../core/format.js";
import { useApi, useSteady } from "../../core/loading.js";
import { countIn, href } from "../../core/router.js";
import { html } from "../../core/ui.js";
import { Group } from "./group.js";

const USUAL_DAYS = 90;
const LONGEST_DAYS = 36500;
const WINDOWS = [
  { within: 30, title: "30 days" },
  { within: 90, title: "90 days" },
  { within: 180, title: "180 days" },
  { within: 365, title: "A year" },
  { within: undefined, title: "All" },
];
const GROUPS = {
  notice_due: "Notice due",
  notice_unknown: "Deadline cannot be worked out",
  ends: "Ending without notice",
  end_unknown: "End cannot be worked out",
  open_ended: "No end found",
  ended: "Ended",
};

export function Deadlines({ query }) {
  const within = query.within === "all" ? undefined : Math.min(countIn(query.within) ?? USUAL_DAYS, LONGEST_DAYS);
  const asked = { within, as_of: query.as_of, party: query.party };
  const counts = useSteady(useApi("deadlines", { ...asked, limit: 1 }));
  const linkTo = (days) => href("deadlines", { ...asked, within: days ?? "all" });

  const choice = (one) => ({ title: one.title, href: linkTo(one.within), isCurrent: one.within === within });
  const download = (format, title) => html`
    <${Download} path="deadlines/export" query=${{ ...asked, format }} name=${`deadlines.${format}`}>${title}<//>
  `;
  const draw = (timeline) => html`
    <div class="stack timeline" aria-busy=${counts.isStale}>
      <${Timeline} timeline=${timeline} query=${query} asked=${asked} linkToAll=${linkTo(undefined)} />
    </div>
  `;
  return html`
    <${Screen} title="Deadlines" actions=${[download("ics", "Calendar"), download("xlsx", "Spreadsheet")]}>
      <div class="screen-head">
        <${Choices} label="Look ahead" choices=${WINDOWS.map(choice)} />
        <div class="row">
          <${QueryBox} name="party" value=${query.party} aria-label="Party" placeholder="Party" size="8" />
          <${AsOf} asked=${query.as_of} shown=${counts.data?.as_of} />
        </div>
      </div>
      <${Loaded} from=${counts}>${draw}<//>
    <//>
  `;
}

function Timeline({ timeline: { as_of, states, held_outside }, query, asked, linkToAll }) {
  const lastDay = asked.within && addDays(as_of, asked.within);
  const pageOf = (state) => (state === query.group && countIn(query.page)) || 1;
  const groups = Object.entries(GROUPS)
    .map(([state, title]) => ({ state, title, count: states[state], page: pageOf(state) }))
    .filter((group) => group.count > 0);
  const jump = ({ state, title, count }) => html`
    <${Button} onClick=${() => document.getElementById(`deadlines-${state}`).focus()}>${title} <b>${formatCount(count)}</b><//>
  `;
  return html`
    <div class="card stack">
      <p class="verdict" aria-live="polite">${verdict(states, lastDay)}</p>
      ${groups.length > 1 && html`<div class="row">${groups.map(jump)}</div>`}
      ${held_outside > 0 && html`<${HeldOutside} count=${held_outside} link=${linkToAll} />`}
    </div>
    ${groups.map((group) => html`<${Group} key=${group.state} ...${group} asked=${asked} lastDay=${lastDay} />`)}
  `;
}

function verdict({ notice_due, notice_unknown }, lastDay) {
  const who = notice_due ? counted(notice_due, "contract") : "No contract";
  const verb = notice_due > 1 ? "have" : "has";
  const when = lastDay ? ` by ${formatDate(lastDay)}` : "";
  const known = `${who} ${verb} a deadline for notice${when}.`;
  return notice_unknown ? `${known} For ${formatCount(notice_unknown)} that may renew, it is not known.` : known;
}

function HeldOutside({ count, link }) {
  return html`
    <${Notice} tone="warning" action=${html`<a href=${link}>Show all</a>`}>
      Not listed: ${counted(count, "contract")} whose dates, as read, lie outside these days but are not yet accepted.
    <//>
  `;
}
