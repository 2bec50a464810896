import { isAbort } from "../core/http.js";
import { Shared, useShared } from "../core/state.js";
import { html, useEffect, useState } from "../core/ui.js";
import { Button, IconButton } from "./button.js";

const MOST_SHOWN = 3;
const BRIEF_MS = 4000;
const LONG_MS = 12000; // to read an error, or to reach an action

const shown = new Shared([]);
let lastId = 0;

const dismiss = (id) => shown.set(shown.value.filter((one) => one.id !== id));

/** `action` is `{ label, run, shortcut }`. Returns a function that takes the toast away. */
export function toast(message, { action, isError = false } = {}) {
  const id = ++lastId;
  const others = shown.value.filter((one) => one.message !== message);
  shown.set([...others, { id, message, action, isError }].slice(-MOST_SHOWN));
  return () => dismiss(id);
}

export function toastError(error) {
  if (!isAbort(error)) toast(error?.message ?? String(error), { isError: true });
}

function Toast({ id, message, action, isError }) {
  const [isHeld, setHeld] = useState(false);

  useEffect(() => {
    if (isHeld) return;
    const timer = setTimeout(dismiss, action || isError ? LONG_MS : BRIEF_MS, id);
    return () => clearTimeout(timer);
  }, [isHeld]);

  function act() {
    dismiss(id);
    return action.run();
  }

  return html`
    <div
      class="toast"
      data-tone=${isError ? "bad" : undefined}
      onPointerEnter=${() => setHeld(true)}
      onPointerLeave=${() => setHeld(false)}
      onFocusIn=${() => setHeld(true)}
      onFocusOut=${() => setHeld(false)}
    >
      <span>${message}</span>
      ${action && html`<${Button} shortcut=${action.shortcut} onClick=${act}>${action.label}<//>`}
      <${IconButton} icon="close" label="Dismiss" onClick=${() => dismiss(id)} />
    </div>
  `;
}

export function Toasts() {
  return html`
    <div class="toasts" role="status" aria-atomic="false">
      ${useShared(shown).map((one) => html`<${Toast} key=${one.id} ...${one} />`)}
    </div>
  `;
}
