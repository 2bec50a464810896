// An agreement after its amendments and renewals.
import { Badge } from "../../components/badge.js";
import { Notice } from "../../components/notice.js";
import { AsOf } from "../../components/query_controls.js";
import { html } from "../../core/ui.js";
import { dayOf, Doubts, explanation, isDated, timeLeft, toneOf } from "../deadlines/wording.js";
import { Fields } from "./fields.js";

const HEADLINES = {
  notice_due: "Give notice by",
  notice_unknown: "Its deadline for notice cannot be worked out",
  ends: "It ends on",
  end_unknown: "Its end cannot be worked out",
};

export function NextDeadline({ family: { deadline, as_of } }) {
  const headline = HEADLINES[deadline.state];
  const when = isDated(deadline) && html` ${dayOf(deadline)} <small>${timeLeft(deadline, as_of)}</small>`;
  return html`
    <section class="next-deadline" aria-label="Next deadline" data-tone=${toneOf(deadline, as_of)}>
      <div class="row">
        ${headline && html`<b>${headline}${when}</b>`}
        ${deadline.doubtful && html`<${Badge} tone="warning">Doubtful<//>`}
      </div>
      <small>${explanation(deadline)}</small>
      <${Doubts} doubts=${deadline.doubts} />
    </section>
  `;
}

export function Terms({ family, asOf, view }) {
  const { parties } = family.deadline;
  return html`
    <section class="stack terms" aria-label="Terms in force">
      <div class="screen-head">
        <h2>Terms in force</h2>
        <div class="row"><${AsOf} asked=${asOf} shown=${family.as_of} /></div>
      </div>
      ${family.in_force === false && html`<${Notice}>The agreement is not in force on this day.<//>`}
      ${parties.length > 0 && html`<p class="related"><span class="quiet">Between</span>${parties.join("; ")}</p>`}
      <${Fields} fields=${Object.entries(family.terms)} view=${view} />
    </section>
  `;
}
