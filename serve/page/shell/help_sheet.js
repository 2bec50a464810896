import { Key } from "../components/button.js";
import { Dialog } from "../components/dialog.js";
import { activeGroups } from "../core/shortcuts.js";
import { html } from "../core/ui.js";

/** The present screen's shortcuts by their group's title, each label once. */
function listed() {
  const sections = new Map();
  for (const { title, shortcuts } of activeGroups()) {
    if (!sections.has(title)) sections.set(title, new Map());
    for (const { label, keys } of shortcuts) {
      if (label) sections.get(title).set(label, keys);
    }
  }
  return [...sections];
}

export function HelpSheet({ onClose }) {
  const line = ([label, keys]) => html`
    <dt>${label}</dt>
    <dd>${keys.map((name) => html`<${Key} name=${name} />`)}</dd>
  `;
  const section = ([title, lines]) => html`
    <section>
      <h3>${title}</h3>
      <dl>${[...lines].map(line)}</dl>
    </section>
  `;
  return html`
    <${Dialog} title="Keyboard shortcuts" class="help-sheet" onClose=${onClose}>
      <div class="help-sections">${listed().map(section)}</div>
    <//>
  `;
}
