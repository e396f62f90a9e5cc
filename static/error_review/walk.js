import { bindKeyButtons, byId, hasModifier, showProblem } from "../dom.js";
import { queueFor } from "../outbox.js";
import { newKey } from "../requests.js";
import { showSaving } from "../unsaved.js";
import { Lightbox } from "../viewer/lightbox.js";
import { Cards } from "./cards.js";

// Sooner than this, a press is the second half of a double one and not a mark for a new exam.
const QUICKEST_MARK_MS = 300;
const RETRY_MS = 2000;
const NO_MARK = "none";

const setup = JSON.parse(byId("setup").textContent);
const { calls } = setup;
const buttons = [...byId("answers").querySelectorAll("button")];
const folderOf = (position) => `${setup.examsUrl}${calls[position].exam}`;
const lightbox = new Lightbox(byId("panes"), calls.length, folderOf);
const cards = new Cards(setup);
const marks = queueFor(setup.marksUrl);

let current = 0;
let visits = 0;
let readyAt = Infinity;

const isOpen = (call) => call.answer === NO_MARK && !call.others.length;
const callOf = (mark) => calls.find((c) => c.exam === mark.exam && c.finding === mark.finding);
const trace = () => byId("card").querySelector(".trace");

async function go(position) {
  visits += 1;
  const visit = visits;
  current = position;
  readyAt = Infinity;
  byId("card").replaceChildren();
  draw();
  const shown = lightbox.show(position);
  try {
    const card = await cards.cardOf(calls[position]);
    if (visit !== visits) return;
    byId("card").replaceChildren(card);
    showProblem();
  } catch (error) {
    if (visit !== visits) return;
    showProblem(`This exam cannot be loaded: ${error.message}. Retrying…`);
    setTimeout(() => visit === visits && go(position), RETRY_MS);
    return;
  }
  if (!(await shown) || visit !== visits) return;
  readyAt = performance.now() + QUICKEST_MARK_MS;
  draw();
}

function drawPill(id, isPositive, text) {
  byId(id).textContent = text;
  byId(id).className = `pill ${isPositive ? "positive" : "negative"}`;
}

function draw() {
  const call = calls[current];
  const { name } = setup.findings[call.finding];
  const place = [setup.start + current + 1, setup.total].map((n) => n.toLocaleString("en"));
  byId("position").textContent = `Exam ${place.join(" of ")}`;
  byId("progress").value = calls.filter((each) => !isOpen(each)).length / calls.length;
  byId("finding").textContent = `${name[0].toUpperCase()}${name.slice(1)}?`;
  drawPill("alert", call.isAlert, call.isAlert ? "present" : "absent");
  drawPill("label", call.isPresent, call.isPresent ? "present" : "absent");
  const score = Number(call.score.toPrecision(4));
  byId("model-score").textContent = setup.scale === "yes-no" ? "" : `${setup.scale} ${score}`;
  byId("others").textContent = `Marked by ${call.others.join("; ")}`;
  byId("others").hidden = !call.others.length;
  for (const button of buttons) {
    button.ariaPressed = String(button.dataset.answer === call.answer);
    button.disabled = readyAt === Infinity;
  }
  byId("take-back").disabled = call.answer === NO_MARK;
  if (call.answer === "label-wrong" && trace()) trace().hidden = false;
}

function record(answer, words) {
  const call = calls[current];
  if (call.answer === answer) return;
  call.answer = answer;
  const { name } = setup.findings[call.finding];
  const summary = `Error review of ${name}, exam ${setup.start + current + 1}: ${words}`;
  marks.add({ key: newKey(), exam: call.exam, finding: call.finding, answer }, summary);
  draw();
}

function mark(button) {
  if (performance.now() < readyAt) return;
  const { answer } = button.dataset;
  const showsSentence = answer === "label-wrong" && trace()?.hidden;
  record(answer, button.querySelector("span").textContent.toLowerCase());
  if (showsSentence) readyAt = performance.now() + QUICKEST_MARK_MS;
  else forward();
}

function forward() {
  if (current + 1 < calls.length) go(current + 1);
  else byId("done").showModal();
}

function followLabel() {
  if (trace()?.hidden) trace().hidden = false;
  else trace()?.querySelector("a")?.click();
}

const commands = {
  ...lightbox.commands,
  ...Object.fromEntries(buttons.map((button) => [button.dataset.key, () => mark(button)])),
  s: followLabel,
  backspace: () => record(NO_MARK, "mark taken back"),
  arrowleft: () => current > 0 && go(current - 1),
  arrowright: forward,
  "?": () => byId("help").showModal(),
};

document.addEventListener("keydown", (event) => {
  const command = commands[event.key.toLowerCase()];
  if (!command || hasModifier(event) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (!event.repeat) command();
});
bindKeyButtons((key) => commands[key.toLowerCase()]());

// The results must count the last mark, which may still be on its way.
for (const link of document.querySelectorAll("[data-results]")) {
  link.addEventListener("click", async (event) => {
    if (!marks.waiting.length) return;
    event.preventDefault();
    await marks.send();
    location.assign(link.href);
  });
}

showSaving(marks, (refused) => {
  const call = callOf(refused);
  if (call) call.answer = NO_MARK;
  draw();
});

for (const { body } of marks.waiting) {
  const call = callOf(body);
  if (call) call.answer = body.answer;
}
go(calls.some(isOpen) ? calls.findIndex(isOpen) : 0);
if (!calls.some(isOpen) && setup.start + calls.length < setup.total) byId("done").showModal();
