import { Button } from "../components/button.js";
import { Dialog } from "../components/dialog.js";
import { Problem } from "../components/notice.js";
import { useTitle } from "../core/router.js";
import { resume, signIn, signOut } from "../core/session.js";
import { html, useLayoutEffect, useRef, useState } from "../core/ui.js";

function TokenForm({ children }) {
  const input = useRef();
  const [error, setError] = useState();
  useLayoutEffect(() => input.current.focus(), []);

  async function onSubmit(event) {
    event.preventDefault();
    try {
      await signIn(input.current.value);
    } catch (refusal) {
      setError(refusal);
      input.current?.select();
    }
  }

  return html`
    <form class="stack" onSubmit=${onSubmit}>
      <label>
        Token
        <input
          ref=${input}
          type="password"
          placeholder="pm_…"
          autocomplete="current-password"
          aria-invalid=${Boolean(error)}
          required
        />
      </label>
      ${error && html`<${Problem} error=${error} />`}
      <div class="actions">
        ${children}
        <${Button} kind="primary" type="submit">Sign in<//>
      </div>
    </form>
  `;
}

/** `error` is why the token from before a reload could not be used. */
export function SignIn({ error }) {
  useTitle("Sign in");
  const isServiceDown = error?.status !== undefined;
  return html`
    <main class="sign-in">
      <div class="card stack">
        <h1 class="brand">pagemill</h1>
        <p class="quiet">Paste your token to sign in.</p>
        ${error && html`<${Problem} error=${error} onRetry=${isServiceDown && resume} />`}
        <${TokenForm} />
      </div>
      <p class="quiet">No token yet? Make one with</p>
      <code>pagemill token create --role admin --store STORE</code>
    </main>
  `;
}

export function SignInAgain() {
  return html`
    <${Dialog} title="Sign in again">
      <p>Access has ended. Sign in to go on where you were: nothing that you typed is lost.</p>
      <${TokenForm}><${Button} onClick=${signOut}>Sign out<//><//>
    <//>
  `;
}
