import { classes, html } from "../core/ui.js";
import { Icon } from "./icon.js";

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const KEY_NAMES = {
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  Escape: "Esc",
  Mod: IS_MAC ? "⌘" : "Ctrl",
  PageDown: "Page Down",
  PageUp: "Page Up",
};

function keyText(name) {
  const spell = (part) => KEY_NAMES[part] ?? (part.length === 1 ? part.toUpperCase() : part);
  return name
    .split(/\+(?=.)/)
    .map(spell)
    .join(" ");
}

/** A key, named as for `useShortcuts`. */
export const Key = ({ name }) => html`<kbd>${keyText(name)}</kbd>`;

/** `kind` is `primary`, `danger` or `plain`. `shortcut` only shows a key. */
export function Button({ kind, icon, shortcut, children, class: more, ...rest }) {
  return html`
    <button type="button" class=${classes("button", kind, more)} ...${rest}>
      ${icon && html`<${Icon} name=${icon} />`}
      ${children}
      ${shortcut && html`<span class="key-hint" aria-hidden="true"><${Key} name=${shortcut} /></span>`}
    </button>
  `;
}

export function IconButton({ label, shortcut, class: more, ...rest }) {
  const title = shortcut ? `${label} (${keyText(shortcut)})` : label;
  return html`
    <${Button} kind="plain" class=${classes("square", more)} aria-label=${label} title=${title} ...${rest} />
  `;
}
