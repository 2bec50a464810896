import { api } from "./api.js";
import { withQuery } from "./http.js";
import { useStateFor } from "./state.js";
import { useLayoutEffect, useState } from "./ui.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;

/**
 * Runs `load(signal)` for each `key`, unless that is null, and gives `{ data, error, reload }`.
 * An answer is never shown under another key. `reload` keeps the old data until the new has come.
 * While `pollWhile(data)` holds it loads again and again, through failures too.
 */
export function useLoaded(key, load, { initial, pollWhile } = {}) {
  const [state, setState] = useStateFor(key, () => ({ data: initial }));
  const [round, setRound] = useState(0);

  useLayoutEffect(() => {
    if (key == null) return;
    const controller = new AbortController();
    let { data } = state;
    let timer;

    async function attempt(pause) {
      let error;
      try {
        data = await load(controller.signal);
      } catch (caught) {
        error = caught;
      }
      if (controller.signal.aborted) return;
      setState({ data, error });
      if (data && pollWhile?.(data)) {
        timer = setTimeout(attempt, pause, Math.min(1.5 * pause, LONGEST_PAUSE_MS));
      }
    }

    attempt(FIRST_PAUSE_MS);
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  return { ...state, reload: () => setRound((count) => count + 1) };
}

/** `useLoaded` for one GET. A null path asks for nothing. */
export function useApi(path, query, options) {
  const address = path && withQuery(path, query);
  return useLoaded(address, (signal) => api(address, { signal }), options);
}
