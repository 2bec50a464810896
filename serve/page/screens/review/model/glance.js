// A key or a click that comes before a person could have seen the record was meant for the one before it.

export const GLANCE_MS = 500; // the usual limit of a double click
const BURST_MS = 250; // presses closer than this are one, however many

// When it was made, and not when a busy page got round to it.
let lastInput = 0;
for (const type of ["keydown", "click", "wheel"]) {
  addEventListener(type, (event) => (lastInput = event.timeStamp), { capture: true, passive: true });
}

export const inputTime = () => lastInput;

export class Glance {
  #needed;
  #shownAt = null;
  #readyAt = 0;

  /** The first record of a visit follows no decision, and need only be on screen. */
  constructor(isFirst) {
    this.#needed = isFirst ? 0 : GLANCE_MS;
  }

  /** The record and its page have been painted. */
  onShown = () => {
    if (this.#shownAt !== null) return;
    this.#shownAt = performance.now();
    this.#readyAt = Math.max(this.#readyAt, this.#shownAt + this.#needed);
  };

  /** What is on screen has changed by itself. */
  restart() {
    this.#readyAt = performance.now() + GLANCE_MS;
  }

  /** Whoever types into a record has seen it. */
  end() {
    this.#readyAt = 0;
  }

  /** Whether the present key or click may act on the record. */
  admits() {
    if (this.#shownAt !== null && lastInput >= this.#readyAt) return true;
    this.#readyAt = Math.max(this.#readyAt, lastInput + BURST_MS);
    return false;
  }

  get seconds() {
    return (performance.now() - this.#shownAt) / 1000;
  }
}
