import { useRef, useState } from "./ui.js";

/** Gives `{ run, isBusy, error }` for what a click sets going. A second click meanwhile does nothing. */
export function useAction(act, { onError } = {}) {
  const [state, setState] = useState({ isBusy: false });
  const isRunning = useRef(false);

  async function run(...given) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await act(...given);
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error });
      onError?.(error);
    }
    isRunning.current = false;
  }

  return { ...state, run };
}
