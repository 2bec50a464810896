import { Empty, ErrorBoundary, Loading } from "../components/notice.js";
import { Screen } from "../components/screen.js";
import { Toasts } from "../components/toasts.js";
import { useRoute } from "../core/router.js";
import { hasRole, session } from "../core/session.js";
import { useShared } from "../core/state.js";
import { html, useLayoutEffect, useRef } from "../core/ui.js";
import { SCREENS } from "../screens.js";
import { Header } from "./header.js";
import { SignIn, SignInAgain } from "./sign_in.js";

export function App() {
  const { status, me, error } = useShared(session);
  if (status === "starting") return html`<${Loading} />`;
  if (status === "signed_out") return html`<${SignIn} error=${error} />`;
  // The screen stays under the dialog, with all that was typed into it.
  return html`
    <${Workspace} me=${me} />
    ${status === "expired" && html`<${SignInAgain} />`}
    <${Toasts} />
  `;
}

function Workspace({ me }) {
  const route = useRoute();
  const main = useRef();
  const tabs = SCREENS.filter((screen) => screen.tab && hasRole(screen.role));
  const name = route.screen || tabs[0].name;

  // As after loading a page, the keyboard and a screen reader start from the new screen.
  useLayoutEffect(() => {
    if (!main.current.contains(document.activeElement)) main.current.focus();
  }, [name]);

  return html`
    <${Header} me=${me} tabs=${tabs} current=${name} />
    <main key=${name} ref=${main} tabindex="-1">
      <${ErrorBoundary}><${Routed} name=${name} parts=${route.parts} query=${route.query} /><//>
    </main>
  `;
}

function Routed({ name, parts, query }) {
  const screen = SCREENS.find((one) => one.name === name);
  if (!screen) {
    return html`
      <${Screen} title="Not found">
        <${Empty} title="There is nothing at this address">Choose a tab above.<//>
      <//>
    `;
  }
  if (!hasRole(screen.role)) {
    return html`
      <${Screen} title="Not allowed">
        <${Empty} title=${`This needs the ${screen.role} role`}>Sign in with another token.<//>
      <//>
    `;
  }
  return html`<${screen.View} parts=${parts} query=${query} />`;
}
