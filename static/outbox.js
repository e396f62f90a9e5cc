// Answers and tags on their way to the server. Each stays in the browser's storage, under its
// owner, until the server has it or the owner has seen why it was refused. Any page of the owner
// delivers them, and a key in each makes a second delivery harmless.

import { pageUser, pause, post, Refused } from "./requests.js";
import * as storage from "./storage.js";

const RETRY_MS = 1500;
// An entry is named PREFIX + USER:URL:STAMP:KEY, which sorts a queue in the order of its answers.
const WAITING = "readroom:";
const REFUSED = "readroom-refused:";

const queues = new Map();
const listeners = [];

function entriesFrom(prefix) {
  return storage.namesFrom(prefix).flatMap((name) => {
    const stored = storage.read(name);
    if (!stored) return [];
    const [, user, url, stamp] = name.split(":");
    const { summary = describe(stored), cause, ...body } = stored;
    return [{ name, user, url, stamp: Number(stamp), summary, cause, body }];
  });
}

/** For what Readroom 0.1.0 left waiting, which has no summary. */
function describe({ position, answer, comment, action, kind, findings = {} }) {
  if (answer) return `Case ${position + 1}: ${answer}. ${comment ?? ""}`;
  return `A sentence: ${Object.keys(findings).join(", ") || kind || action}`;
}

function announce() {
  for (const listener of listeners) listener();
}

/** One user's entries for one address. They are sent one at a time, in order. */
class Queue {
  /** Why the last attempt failed, if it did. */
  failure = "";
  #attempt = null;
  #lastStamp = 0;

  constructor(url) {
    this.url = url;
  }

  get waiting() {
    return entriesFrom(`${WAITING}${pageUser}:${this.url}:`);
  }

  get refused() {
    return entriesFrom(`${REFUSED}${pageUser}:${this.url}:`);
  }

  /** `summary` tells the owner what it was, should it fail. */
  add(body, summary) {
    const newest = Math.max(this.#lastStamp, this.waiting.at(-1)?.stamp ?? 0);
    this.#lastStamp = Math.max(Date.now(), newest + 1);
    const name = `${WAITING}${pageUser}:${this.url}:${this.#lastStamp}:${body.key}`;
    storage.write(name, { ...body, summary });
    announce();
    this.send();
  }

  /** Resolves when nothing waits, or when an attempt has failed. */
  send() {
    this.#attempt ??= this.#sendAll().finally(() => {
      this.#attempt = null;
      announce();
    });
    return this.#attempt;
  }

  /** Resolves when nothing waits. */
  async drained() {
    await this.send();
    while (this.waiting.length) await pause(100);
  }

  async #sendAll() {
    for (let [entry] = this.waiting; entry; [entry] = this.waiting) {
      try {
        await post(this.url, entry.body);
      } catch (error) {
        if (!(error instanceof Refused)) {
          this.failure = error.message;
          return;
        }
        const { name, body, summary } = entry;
        // Another tab may have delivered it meanwhile.
        if (!storage.read(name)) continue;
        storage.write(name.replace(WAITING, REFUSED), { ...body, summary, cause: error.message });
      }
      storage.remove(entry.name);
      this.failure = "";
      announce();
    }
    this.failure = "";
  }
}

export function queueFor(url) {
  if (!queues.has(url)) queues.set(url, new Queue(url));
  return queues.get(url);
}

/** The page's user's entries that could not be sent, each with the cause. */
export function stuckEntries() {
  return entriesFrom(`${WAITING}${pageUser}:`)
    .map((entry) => ({ ...entry, cause: queueFor(entry.url).failure }))
    .filter(({ cause }) => cause);
}

export const refusedEntries = () => entriesFrom(`${REFUSED}${pageUser}:`);
export const othersEntries = () => entriesFrom(WAITING).filter(({ user }) => user !== pageUser);

export function discard(entries) {
  for (const { name } of entries) storage.remove(name);
  announce();
}

/** Also for changes made in other tabs. */
export function onOutboxChange(listener) {
  listeners.push(listener);
}

export function sendEverything() {
  for (const { url } of entriesFrom(`${WAITING}${pageUser}:`)) queueFor(url).send();
}

addEventListener("storage", announce);
// This retries, and also takes over from a tab that was closed.
setInterval(sendEverything, RETRY_MS);
