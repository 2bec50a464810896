import { send } from "./http.js";
import { renewed, session } from "./session.js";

/**
 * Calls the service as the user. Options: `query`, `body` (JSON or a FormData), `method`,
 * `as: "blob"`, and those of `fetch`, such as `signal`.
 *
 * If the token no longer works, the call waits until the user gives a new one, and is sent again.
 */
export async function api(path, options) {
  for (;;) {
    const { token } = session.value;
    try {
      return await send(token, path, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      await renewed(token);
    }
  }
}

/** A link cannot send the token, so a file is fetched and then saved. */
export async function download(path, name, options) {
  const url = URL.createObjectURL(await api(path, { ...options, as: "blob" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
