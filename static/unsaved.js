// What pages say about answers and tags that the server does not have.

import { byId, counted, element } from "./dom.js";
import { discard, onOutboxChange, othersEntries, refusedEntries, stuckEntries } from "./outbox.js";
import { SIGNED_OUT } from "./requests.js";
import { isFragile } from "./storage.js";

function listOf(lines) {
  const list = element("ul", "", ...lines.map((line) => element("li", "", line)));
  list.tabIndex = 0; // It may scroll.
  return list;
}

function button(label, onClick) {
  const node = element("button", "", label);
  node.addEventListener("click", onClick);
  return node;
}

function signInLink() {
  const link = element("a", "", "Sign in, in a new tab");
  link.href = document.body.dataset.signIn;
  link.target = "_blank";
  return link;
}

function refusedNote(entries) {
  return element(
    "div",
    "note error",
    element("strong", "", `${counted(entries.length, "answer")} could not be saved.`),
    listOf(entries.map(({ summary, cause }) => `${summary} — ${cause}`)),
    button("Dismiss", () => discard(entries)),
  );
}

function stuckNote(entries) {
  const advice = isFragile()
    ? "This browser cannot store answers, so keep this page open until they are saved."
    : "Your answers are kept in this browser, and sent once you are connected and signed in here.";
  const giveUp = button("Discard them", () => {
    if (confirm("Discard these answers? They will never be saved.")) discard(entries);
  });
  const which = element("summary", "", "Show them");
  return element(
    "div",
    "note warning",
    element("strong", "", `${counted(entries.length, "answer")} waiting: ${entries[0].cause}.`),
    ` ${advice} `,
    entries[0].cause === SIGNED_OUT ? signInLink() : "",
    element("details", "", which, listOf(entries.map(({ summary }) => summary)), giveUp),
  );
}

function othersNote(entries) {
  return element(
    "div",
    "note",
    `This browser holds ${counted(entries.length, "unsent answer")} of a person who is not `,
    "signed in. They are saved, under that person’s name, when that person signs in here again.",
  );
}

/** Keeps the notices at the top of every page up to date. */
export function showUnsaved() {
  let drawn = "";
  function draw() {
    const refused = refusedEntries();
    const stuck = stuckEntries();
    const others = othersEntries();
    // Every retry calls this, and drawing the same again would close a list that is being read.
    const state = JSON.stringify([refused, stuck, others.length]);
    if (state === drawn) return;
    drawn = state;
    const notes = [];
    if (refused.length) notes.push(refusedNote(refused));
    if (stuck.length) notes.push(stuckNote(stuck));
    if (others.length) notes.push(othersNote(others));
    byId("unsaved")?.replaceChildren(...notes);
  }
  onOutboxChange(draw);
  draw();
}

/** Keeps the word beside the work up to date. `onRefused` gets each newly refused body. */
export function showSaving(queue, onRefused) {
  const status = byId("saving");
  const known = new Set(queue.refused.map(({ name }) => name));
  let outcome = "";
  let wasWaiting = false;

  function draw() {
    const { waiting, failure } = queue;
    if (waiting.length && !wasWaiting) outcome = "Saved";
    wasWaiting = waiting.length > 0;
    for (const { name, body } of queue.refused) {
      if (known.has(name)) continue;
      known.add(name);
      outcome = "Not saved";
      onRefused(body);
    }
    if (!waiting.length) status.textContent = outcome;
    else if (failure) status.textContent = `${waiting.length} not saved yet. Retrying…`;
    else status.textContent = "Saving…";
    status.classList.toggle("failed", waiting.length ? failure !== "" : outcome === "Not saved");
  }
  onOutboxChange(draw);
  draw();
  addEventListener("beforeunload", (event) => {
    if (queue.failure && queue.waiting.length) event.preventDefault();
  });
}
