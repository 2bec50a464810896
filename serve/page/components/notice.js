// What stands in a screen's place, or beside it, when there is something to say.
import { html, useErrorBoundary } from "../core/ui.js";
import { Button } from "./button.js";

/** `tone` is as for a badge. `action` is a button or a link. */
export function Notice({ tone, action, children }) {
  return html`
    <div class="notice" data-tone=${tone} role=${tone === "bad" ? "alert" : undefined}>
      <div>${children}</div>
      ${action}
    </div>
  `;
}

export function Problem({ error, onRetry }) {
  const action = onRetry && html`<${Button} onClick=${onRetry}>Try again<//>`;
  return html`<${Notice} tone="bad" action=${action}>${error.message}<//>`;
}

export function Empty({ title, children }) {
  return html`
    <div class="empty">
      <p class="empty-title">${title}</p>
      ${children && html`<p class="quiet">${children}</p>`}
    </div>
  `;
}

export const Loading = () => html`<div class="loading" role="progressbar" aria-label="Loading" />`;

/** Draws what `useApi` gave, with a function of its data as the child. */
export function Loaded({ from: { data, error, reload }, children: draw }) {
  return html`
    ${error && html`<${Problem} error=${error} onRetry=${reload} />`}
    ${data === undefined ? !error && html`<${Loading} />` : draw(data)}
  `;
}

/** A fault in drawing its children costs only them. */
export function ErrorBoundary({ children }) {
  const [fault, reset] = useErrorBoundary((caught) => console.error(caught));
  if (!fault) return children;
  const error = { message: `This part of the page could not be shown: ${fault.message}` };
  return html`<${Problem} error=${error} onRetry=${reset} />`;
}

/** A failed check gives the same message for each field that it compares. It is shown once. */
export function Issues({ issues }) {
  const distinct = new Map(issues.map((issue) => [issue.message, issue]));
  return [...distinct.values()].map(
    ({ message, blocking }) => html`<${Notice} tone=${blocking ? "warning" : undefined}>${message}<//>`,
  );
}
