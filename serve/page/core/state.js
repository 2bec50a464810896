import { useLayoutEffect, useReducer, useRef } from "./ui.js";

function useRedraw() {
  const [, redraw] = useReducer((count) => count + 1, 0);
  return redraw;
}

/** A value that outlives components. Those that read it with `useShared` follow its changes. */
export class Shared {
  #listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const listener of [...this.#listeners]) listener(value);
  }

  /** Returns the function that stops it. */
  listen(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useShared(shared) {
  const redraw = useRedraw();
  const { value } = shared;
  useLayoutEffect(() => {
    if (shared.value !== value) redraw(); // a child changed it while mounting
    return shared.listen(redraw);
  }, [shared]);
  return value;
}

/** State that starts again from `initial(previous)`, in the same render, whenever `key` changes. */
export function useStateFor(key, initial) {
  const redraw = useRedraw();
  const held = useRef(null);
  if (!held.current || held.current.key !== key) {
    held.current = { key, value: initial(held.current?.value) };
  }
  const own = held.current;
  function set(value) {
    own.value = value;
    redraw();
  }
  return [own.value, set];
}

/** A ref to the newest value, for a listener or a timer that outlives a render. */
export function useLatest(value) {
  const ref = useRef();
  ref.current = value;
  return ref;
}
