// Controls whose values live in the address.
import { setQuery } from "../core/router.js";
import { useStateFor } from "../core/state.js";
import { html } from "../core/ui.js";
import { Button } from "./button.js";

/** Another question starts at its first page. */
export const ask = (changes) => setQuery({ ...changes, page: null });

/** It asks on Enter, or when it is left. A date asks as soon as it is whole. */
export function QueryBox({ name, value = "", inputRef, ...rest }) {
  const [typed, setTyped] = useStateFor(value, () => value);
  return html`
    <input
      ref=${inputRef}
      value=${typed}
      autocomplete="off"
      onInput=${({ target }) => setTyped(target.value)}
      onChange=${({ target }) => target.checkValidity() && ask({ [name]: target.value.trim() })}
      ...${rest}
    />
  `;
}

/** `options` are pairs of a value and its text. `any` is the text for no value. */
export function Select({ value = "", any, options, onSelect, ...rest }) {
  return html`
    <select value=${value} onChange=${({ target }) => onSelect(target.value)} ...${rest}>
      <option value="">${any}</option>
      ${options.map(([one, text]) => html`<option value=${one}>${text}</option>`)}
    </select>
  `;
}

/** `asked` is the address's `as_of`, and `shown` the day that the service answered for. */
export function AsOf({ asked, shown }) {
  return html`
    <label class="inline">
      As of
      <${QueryBox} name="as_of" value=${asked ?? shown} type="date" min="1900-01-01" max="2999-12-31" required />
    </label>
    ${asked && html`<${Button} kind="plain" onClick=${() => ask({ as_of: null })}>Today<//>`}
  `;
}
