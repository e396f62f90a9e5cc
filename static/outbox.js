/** The server understood and said no, so sending it again would not help. */
export class Refused extends Error {}

export async function post(url, body) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": token },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => {
    throw new Error("no connection");
  });
  if (response.redirected || response.status === 403)
    throw new Error("sign in again in another tab");
  const answer = await response.json().catch(() => ({}));
  if (response.status === 400 && answer.error) throw new Refused(answer.error);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return answer;
}

/** `crypto.randomUUID` is missing on plain HTTP, which some hospital networks use. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Decisions on their way to the server, in order. Each stays in localStorage until the server
 * has it, and carries a key that makes a second delivery harmless.
 */
export class Outbox {
  #sending = false;
  #waiting = [];
  #stamp = 0;

  constructor(url, user, status, onRefused) {
    Object.assign(this, { url, status, onRefused, prefix: `readroom:${user}:${url}:` });
    addEventListener("online", () => this.flush());
    addEventListener("beforeunload", (event) => {
      if (this.status.classList.contains("failed")) event.preventDefault();
    });
  }

  #names() {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(this.prefix))
      .sort();
  }

  get pending() {
    return this.#names()
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .filter(Boolean);
  }

  add(body) {
    const newest = Number(this.#names().at(-1)?.slice(this.prefix.length).split(":")[0] ?? 0);
    this.#stamp = Math.max(Date.now(), this.#stamp + 1, newest + 1);
    localStorage.setItem(`${this.prefix}${this.#stamp}:${body.key}`, JSON.stringify(body));
    this.flush();
  }

  /** Resolves once everything added so far has been answered. */
  drained() {
    return this.#names().length
      ? new Promise((resolve) => this.#waiting.push(resolve))
      : Promise.resolve();
  }

  async flush() {
    if (this.#sending || !this.#names().length) return;
    this.#sending = true;
    let refused = false;
    for (let name; (name = this.#names()[0]); ) {
      const body = JSON.parse(localStorage.getItem(name));
      if (!this.status.classList.contains("failed")) this.#show("Saving…");
      try {
        await post(this.url, body);
      } catch (error) {
        if (!(error instanceof Refused)) {
          this.#show(`${this.#names().length} not saved yet (${error.message}). Retrying…`, true);
          await new Promise((resolve) => setTimeout(resolve, 1500));
          continue;
        }
        refused = true;
        this.onRefused(body, error.message);
      }
      localStorage.removeItem(name);
    }
    this.#sending = false;
    this.#show(refused ? "Not saved" : "Saved");
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  #show(text, failed = false) {
    this.status.textContent = text;
    this.status.classList.toggle("failed", failed);
  }
}
