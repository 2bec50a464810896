import { formatCount } from "../core/format.js";
import { html, useRef } from "../core/ui.js";
import { Button } from "./button.js";

/** Under a list of `total` things, or of more unless that `isExact`. A turn brings the list's top into view. */
export function Pager({ label = "Pages", page, size, total, isExact = true, onPage }) {
  const root = useRef();
  const lastPage = isExact ? Math.max(1, Math.ceil(total / size)) : Infinity;
  if (page === 1 && lastPage === 1) return null;

  function turnTo(wanted) {
    if (wanted < 1 || wanted > lastPage) return;
    onPage(wanted);
    root.current.parentElement.scrollIntoView();
  }

  // A button that is `disabled` would drop the keyboard's focus.
  return html`
    <div ref=${root} class="actions" role="group" aria-label=${label}>
      <span class="quiet">Page ${formatCount(page)}${isExact && ` of ${formatCount(lastPage)}`}</span>
      <${Button} aria-disabled=${page === 1} onClick=${() => turnTo(Math.min(page - 1, lastPage))}>Previous<//>
      <${Button} aria-disabled=${page >= lastPage} onClick=${() => turnTo(page + 1)}>Next<//>
    </div>
  `;
}
