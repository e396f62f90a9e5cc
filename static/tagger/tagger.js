import { bindKeyButtons, byId, counted, hasModifier, showProblem } from "../dom.js";
import { queueFor } from "../outbox.js";
import { newKey, post } from "../requests.js";
import { Stopwatch } from "../stopwatch.js";
import { showSaving } from "../unsaved.js";
import { ATTRIBUTE_KEYS, NEXT_FINDING_KEY } from "./attributes.js";
import { Card } from "./card.js";
import { Typeahead } from "./typeahead.js";

const AHEAD = 4;
const RENEW_LEASES_MS = 5 * 60_000;

const { selection, findings, attributes } = JSON.parse(byId("setup").textContent);
const page = byId("tagger").dataset;
const names = Object.fromEntries(findings.map(({ key, name }) => [key, name]));
const stopwatch = new Stopwatch();
const typeahead = new Typeahead(byId("typed"), byId("matches"), findings, (key, certainty) => {
  showProblem();
  cards[0]?.setFinding(key, certainty);
});
const decisions = queueFor(page.decide);

let cards = [];
const history = [];
const passed = [];
let fetching = false;

async function fetchCards(count = AHEAD) {
  if (fetching) return;
  fetching = true;
  try {
    const unsaved = decisions.waiting.flatMap(({ body }) => body.sentences ?? []);
    const held = [
      ...cards.flatMap((card) => card.everySentence),
      ...unsaved,
      ...passed.slice(-50),
    ].slice(0, 200);
    const answer = await post(page.next, { selection, held, count });
    const wasEmpty = !cards.length;
    cards.push(...answer.cards.map((data) => new Card(data, names, attributes)));
    const covered = answer.covered.toLocaleString("en");
    byId("covered").textContent =
      `${covered} of ${counted(answer.reports, "report")} fully decided`;
    if (wasEmpty) show("Nothing is left in this queue. Choose another, or build a label set.");
  } catch (error) {
    if (!cards.length) show(`Sentences cannot be loaded (${error.message}). Retrying…`);
    setTimeout(() => fetchCards(), 2000);
  }
  fetching = false;
}

function show(otherwise = "Loading sentences…") {
  byId("card").hidden = !cards.length;
  byId("contexts").hidden = !cards.length;
  byId("finished").hidden = cards.length > 0;
  byId("finished").textContent = otherwise;
  typeahead.close();
  showProblem();
  cards[0]?.draw();
  byId("typed").focus({ preventScroll: true });
  stopwatch.lap();
}

function finish(action, decision, summary) {
  const card = cards.shift();
  const key = newKey();
  const body = {
    action,
    key,
    sentences: card.sentences,
    last_tag: card.data.last_tag,
    selection,
    seconds: stopwatch.lap(),
    ...decision,
  };
  decisions.add(body, `“${card.text}”: ${summary}`);
  history.push({ card, key, action });
  // In "skipped", the server would serve them again at once.
  if (action === "skip") passed.push(...card.sentences);
  byId("last").textContent = `Last: ${summary} · ${card.text.slice(0, 110)}`;
  show();
  if (page.return) decisions.drained().then(() => location.assign(page.return));
  else if (cards.length < AHEAD) fetchCards();
}

function tag(kind) {
  finish("tag", { kind, findings: {} }, kind);
}

function tagFindings(card) {
  const named = Object.entries(card.findings).map(([key, certainty]) => {
    const name = card.nameOf(key, certainty);
    const edits = card.attributes.describeEdits(key);
    return edits ? `${name} (${edits})` : name;
  });
  const decision = {
    kind: card.kind,
    findings: card.findings,
    attributes: card.attributes.edits,
    attributes_for: card.data.id,
  };
  // A copy, since Undo brings the card back for editing while this may still be waiting.
  finish("tag", structuredClone(decision), named.join(", "));
}

function accept() {
  const [card] = cards;
  if (card.kind === "positive") tagFindings(card);
  else if (card.kind) tag(card.kind);
  else showProblem("There is nothing to accept. Type a finding, or press 1, 2 or 3.");
}

function undo() {
  const last = history.pop();
  if (!last) {
    showProblem("There is nothing to undo here. Older tags can be changed under Sentences.");
    return;
  }
  if (last.action === "tag") {
    const body = { action: "undo", key: newKey(), undoes: last.key };
    decisions.add(body, `Undoing your tag of “${last.card.text}”`);
  }
  // Members that were struck out may have come again on their own.
  const returning = new Set(last.card.everySentence);
  const others = cards.filter((card) => !card.everySentence.some((id) => returning.has(id)));
  cards = [last.card, ...others];
  byId("last").textContent = "Undone.";
  show();
}

const ON_CARD = {
  Enter: accept,
  1: () => tag("negative"),
  2: () => tag("neutral"),
  3: () => tag("ambiguous"),
  ArrowRight: () => finish("skip", {}, "skipped"),
  ArrowDown: () => cards[0].moveCursor(1),
  ArrowUp: () => cards[0].moveCursor(-1),
  " ": () => cards[0].strike(),
  Backspace: () => cards[0].setFinding(Object.keys(cards[0].findings).at(-1)),
  "/": () => typeahead.open(),
  [NEXT_FINDING_KEY]: () => cards[0].attributes.nextFinding(),
};
for (const [attribute, key] of Object.entries(ATTRIBUTE_KEYS)) {
  ON_CARD[key] = () => cards[0].attributes.cycle(attribute);
}
const ALWAYS = { ArrowLeft: undo, "?": () => byId("help").showModal() };
const WHILE_TYPING = {
  Enter: () => typeahead.choose(),
  Escape: () => typeahead.close(),
  ArrowDown: () => typeahead.move(1),
  ArrowUp: () => typeahead.move(-1),
};

const commandFor = (key) => ALWAYS[key] ?? (cards.length ? ON_CARD[key] : undefined);

document.addEventListener("keydown", (event) => {
  const elsewhere =
    event.target !== byId("typed") &&
    event.target.closest("input, select, button, a, dialog, #unsaved");
  if (elsewhere || hasModifier(event)) return;
  const command = typeahead.isOpen ? WHILE_TYPING[event.key] : commandFor(event.key);
  if (!command) {
    if (event.key.length === 1) byId("typed").focus();
    return;
  }
  event.preventDefault();
  // A held key must not decide sentences that no one has read.
  if (!event.repeat || ["ArrowDown", "ArrowUp"].includes(event.key)) command();
});
bindKeyButtons((key) => commandFor(key)?.());

showSaving(decisions, () => {
  byId("last").textContent = "";
  byId("unsaved").scrollIntoView({ block: "nearest" });
});
setInterval(() => {
  if (cards.length) fetchCards(0);
}, RENEW_LEASES_MS);
fetchCards();
