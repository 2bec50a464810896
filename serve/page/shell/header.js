import { Button, IconButton } from "../components/button.js";
import { href, navigate } from "../core/router.js";
import { signOut } from "../core/session.js";
import { useShortcuts } from "../core/shortcuts.js";
import { html, useState } from "../core/ui.js";
import { HelpSheet } from "./help_sheet.js";

export function Header({ me, tabs, current }) {
  const [showsHelp, setShowsHelp] = useState(false);
  const openHelp = () => setShowsHelp(true);

  function search() {
    if (current === "search") document.querySelector("main [type=search]").select();
    else navigate("search");
  }

  useShortcuts("Everywhere", [
    { keys: ["/"], label: "Search", run: search },
    { keys: ["?"], label: "Show these shortcuts", run: openHelp },
  ]);

  const link = ({ name, tab }) =>
    html`<a href=${href(name)} aria-current=${name === current ? "page" : undefined}>${tab}</a>`;

  return html`
    <header class="top">
      <span class="brand">pagemill</span>
      <nav aria-label="Screens">${tabs.map(link)}</nav>
      <span class="who quiet">${me.tenant} · ${me.role}</span>
      <${IconButton} class="help" icon="keyboard" label="Keyboard shortcuts" shortcut="?" onClick=${openHelp} />
      <${Button} kind="plain" onClick=${signOut}>Sign out<//>
    </header>
    ${showsHelp && html`<${HelpSheet} onClose=${() => setShowsHelp(false)} />`}
  `;
}
