// The two frames that a screen can have. Each names the browser's tab.
import { useTitle } from "../core/router.js";
import { html } from "../core/ui.js";

/** One column under a heading. `actions` stand beside the heading. */
export function Screen({ title, actions, isWide, children }) {
  useTitle(title);
  return html`
    <div class=${isWide ? "wide" : "narrow"}>
      <div class="screen-head">
        <h1>${title}</h1>
        ${actions && html`<div class="row">${actions}</div>`}
      </div>
      ${children}
    </div>
  `;
}

/** Fills the window: the children, which bring the heading, beside a viewer, or under it on a phone. */
export function SideBySide({ title, viewer, children }) {
  useTitle(title);
  return html`
    <div class="side-by-side">
      <div class="side">${children}</div>
      ${viewer}
    </div>
  `;
}
