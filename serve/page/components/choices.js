import { html } from "../core/ui.js";

/** Links to the views of one screen. Each choice is `{ title, href, isCurrent }`. */
export function Choices({ label, choices }) {
  const link = ({ title, href, isCurrent }) =>
    html`<a href=${href} aria-current=${isCurrent || undefined}>${title}</a>`;
  return html`<div class="choices" role="group" aria-label=${label}>${choices.map(link)}</div>`;
}
