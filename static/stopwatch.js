const IDLE_MS = 60_000;

/** Working time. It stops while the tab is hidden, and a minute without input counts as a break. */
export class Stopwatch {
  #total = 0;
  #last = performance.now();

  constructor() {
    for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
      addEventListener(type, () => this.#tick(true), { capture: true, passive: true });
    }
    document.addEventListener("visibilitychange", () => this.#tick(document.hidden));
  }

  #tick(wasVisible) {
    const now = performance.now();
    if (wasVisible && now - this.#last <= IDLE_MS) this.#total += now - this.#last;
    this.#last = now;
  }

  /** The seconds since the last lap. */
  lap() {
    this.#tick(!document.hidden);
    const seconds = this.#total / 1000;
    this.#total = 0;
    return seconds;
  }
}
