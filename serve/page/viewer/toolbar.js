import { Badge } from "../components/badge.js";
import { IconButton } from "../components/button.js";
import { formatPercent } from "../core/format.js";
import { html } from "../core/ui.js";

function flawOf({ status, quality }) {
  if (status === "failed") return html`<${Badge} tone="bad">Not read<//>`;
  return quality === "poor" && html`<${Badge} tone="warning">Read poorly<//>`;
}

/** `line` is the page's line in the manifest. `commands` are the viewer's shortcuts, by name. */
export function Toolbar({ line, numbers, zoom, commands, onPage }) {
  function button(icon, { keys, label, run }, isOff) {
    // Unlike `disabled`, this keeps the focus on a button that was pressed up to the last page.
    return html`
      <${IconButton} icon=${icon} label=${label} shortcut=${keys[0]} aria-disabled=${isOff} onClick=${run} />
    `;
  }

  function onChange({ target }) {
    const number = Number(target.value);
    if (numbers.includes(number)) onPage(number);
    else target.value = line.page;
  }

  return html`
    <div class="viewer-toolbar">
      ${button("left", commands.previous, line.page === numbers[0])}
      <input
        key=${line.page}
        aria-label="Page number"
        inputmode="numeric"
        defaultValue=${line.page}
        onChange=${onChange}
      />
      <span class="quiet">of ${numbers.at(-1)}</span>
      ${button("right", commands.next, line.page === numbers.at(-1))}
      <span class="viewer-flaw" title=${line.detail}>${flawOf(line)}</span>
      ${button("minus", commands.zoomOut)}
      <span class="viewer-zoom quiet">${formatPercent(zoom)}</span>
      ${button("plus", commands.zoomIn)}
      ${button("fit", commands.fit)}
      ${button("rotate", commands.rotate)}
    </div>
  `;
}
