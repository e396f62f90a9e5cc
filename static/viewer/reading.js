import { bindKeyButtons, byId, hasModifier, showProblem } from "../dom.js";
import { queueFor } from "../outbox.js";
import { newKey, post, Refused } from "../requests.js";
import { Stopwatch } from "../stopwatch.js";
import { isFragile } from "../storage.js";
import { showSaving } from "../unsaved.js";
import { commentFor, dropDraft, keepDraft } from "./comments.js";
import { Lightbox } from "./lightbox.js";

// Sooner than this, a press is the second half of a double one and not an answer to a new question.
const QUICKEST_ANSWER_MS = 300;
const LOWEST_PRESENT_RATING = 4;

const setup = JSON.parse(byId("setup").textContent);
const commentBox = byId("comment");
const lightbox = new Lightbox(byId("panes"), setup.cases);
const stopwatch = new Stopwatch();
const grades = queueFor(`${location.pathname}grade/`);

// A step is one question on one case, unaided or aided.
const steps = [];
for (let position = 0; position < setup.cases; position++) {
  for (const aided of setup.aided ? [false, true] : [false]) {
    for (const question of setup.questions.keys()) steps.push({ position, question, aided });
  }
}
const idOf = ({ position, question, aided }) => `${position}/${question}/${aided}`;

const answers = new Map();
for (const grade of setup.answers) answers.set(idOf(grade), grade);
for (const { body } of grades.waiting) answers.set(idOf(body), body);
const revealed = new Set(setup.revealed);
const aids = new Map();

let current = 0;
let shownCase = -1;
let readyAt = Infinity;
let heatVisible = true;
let visits = 0;
let wasRefused = false;

const isOpen = (step) => !answers.has(idOf(step));
const isLocked = (step) => !step.aided && revealed.has(step.position);
const savedComment = (step) => answers.get(idOf(step))?.comment ?? "";
const commentOn = (step) => commentFor(idOf(step), savedComment(step));

async function go(index) {
  saveEditedComment(steps[current]);
  visits += 1;
  const visit = visits;
  const hasMovedOn = () => visit !== visits;
  const step = steps[index];
  current = index;
  readyAt = Infinity;
  showProblem();
  commentBox.value = commentOn(step);
  draw();
  if (shownCase !== step.position) {
    shownCase = -1;
    if (!(await lightbox.show(step.position)) || hasMovedOn()) return;
    shownCase = step.position;
  }
  if (step.aided && !aids.has(step.position)) {
    await grades.drained();
    // Showing the aid would lock an answer that the reader did not mean to stand.
    if (hasMovedOn() || wasRefused) return;
    try {
      revealed.add(step.position);
      aids.set(step.position, (await post("aid/", { position: step.position })).aid);
    } catch (error) {
      showProblem(`The model’s answer cannot be loaded: ${error.message}`);
      if (error instanceof Refused) return;
      setTimeout(() => {
        if (!hasMovedOn()) go(index);
      }, 2000);
      return;
    }
    if (hasMovedOn()) return;
  }
  readyAt = performance.now() + QUICKEST_ANSWER_MS;
  stopwatch.lap();
  draw();
}

function draw() {
  const step = steps[current];
  const { name, definition } = setup.questions[step.question];
  let position = `Case ${step.position + 1} of ${setup.cases}`;
  if (step.position < setup.practice) position += " · practice, does not count";
  let question = `${name[0].toUpperCase()}${name.slice(1)}?`;
  if (setup.questions.length > 1)
    question += ` (${step.question + 1} of ${setup.questions.length})`;
  byId("position").textContent = position;
  byId("question").textContent = question;
  byId("definition").textContent = definition;
  byId("progress").value = answers.size / steps.length;
  byId("finish").hidden = steps.some(isOpen);
  commentBox.readOnly = isLocked(step);
  drawAid(step);

  const given = answers.get(idOf(step));
  for (const button of byId("answers").querySelectorAll("button")) {
    const { answer, rating } = button.dataset;
    const isGiven = rating ? Number(rating) === given?.rating : answer === given?.answer;
    button.ariaPressed = String(isGiven);
    button.disabled = readyAt === Infinity || isLocked(step);
  }
}

function drawAid(step) {
  const aid = step.aided ? aids.get(step.position)?.[step.question] : null;
  let text = "";
  if (aid) {
    const side = aid.score >= aid.threshold ? "above" : "below";
    text = `Model: ${Math.round(aid.score * 100)}%, ${side} its threshold`;
  } else if (isLocked(step)) {
    text = "Locked";
  } else if (setup.aided && !step.aided) {
    text = "On your own";
  }
  byId("aid").textContent = text;
  for (const [view, pane] of lightbox.panes.entries()) {
    pane.showHeat(heatVisible ? aid?.heat[view] : null, setup.heatExtent);
  }
}

function summaryOf({ position, question, aided, answer, rating, comment }) {
  let summary = `${byId("study").textContent}, case ${position + 1}, `;
  summary += setup.questions[question].name;
  if (aided) summary += " with the model’s help";
  summary += `: ${answer}`;
  if (rating) summary += ` (${rating})`;
  if (comment) summary += `, with the comment “${comment}”`;
  return summary;
}

function record(step, answer, rating) {
  const grade = {
    ...step,
    answer,
    rating,
    comment: commentOn(step),
    seconds: stopwatch.lap(),
    key: newKey(),
    replaces: answers.get(idOf(step))?.key ?? null,
  };
  answers.set(idOf(step), grade);
  grades.add(grade, summaryOf(grade));
  dropDraft(idOf(step));
}

function saveEditedComment(step) {
  const given = answers.get(idOf(step));
  if (given && !isLocked(step) && commentOn(step) !== savedComment(step)) {
    record(step, given.answer, given.rating);
  }
}

function answer(value, rating = null) {
  const step = steps[current];
  if (performance.now() < readyAt || isLocked(step)) return;
  const wasOpen = isOpen(step);
  const isLast = current === steps.length - 1;
  record(step, value, rating);
  const firstOpen = steps.findIndex(isOpen);
  if (firstOpen < 0 && (wasOpen || isLast)) {
    draw();
    byId("done").showModal();
  } else {
    go(isLast ? firstOpen : current + 1);
  }
}

function move(by) {
  if (by > 0 && isOpen(steps[current])) {
    // An image that will not load must not block the rest of the study.
    const nextCase = steps.findIndex(({ position }) => position > steps[current].position);
    if (nextCase >= 0) go(nextCase);
    return;
  }
  const target = steps[current + by];
  if (!target) return;
  // Going back must not reveal the aid for a case that was skipped.
  const skipped = steps.findIndex(
    (step) => step.position === target.position && !step.aided && isOpen(step),
  );
  go(target.aided && skipped >= 0 ? skipped : current + by);
}

function toggleHeat() {
  heatVisible = !heatVisible;
  draw();
}

async function signOff() {
  for (const step of steps) saveEditedComment(step);
  try {
    await grades.send();
    if (grades.waiting.length || wasRefused) throw new Error("some answers are not saved yet.");
    await post("sign-off/", {});
    location.reload();
  } catch (error) {
    showProblem(`You are not signed off: ${error.message}`);
  }
}

const commands = {
  ...lightbox.commands,
  u: () => answer("cannot assess"),
  c: () => commentBox.focus(),
  "?": () => byId("help").showModal(),
  arrowleft: () => move(-1),
  arrowright: () => move(1),
};
for (let rating = 1; rating <= 6; rating++) {
  commands[rating] = () => answer(rating >= LOWEST_PRESENT_RATING ? "present" : "absent", rating);
}
if (setup.aided) {
  commands.a = toggleHeat;
} else {
  commands.y = () => answer("present");
  commands.n = () => answer("absent");
}

document.addEventListener("keydown", (event) => {
  if (event.target === commentBox) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) commentBox.blur();
    return;
  }
  const command = commands[event.key.toLowerCase()];
  if (!command || hasModifier(event) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (!event.repeat) command();
});
bindKeyButtons((key) => {
  commentBox.blur();
  commands[key.toLowerCase()]();
});

commentBox.addEventListener("input", () => {
  keepDraft(idOf(steps[current]), commentBox.value, savedComment(steps[current]));
});
commentBox.addEventListener("blur", () => saveEditedComment(steps[current]));
addEventListener("pagehide", () => saveEditedComment(steps[current]));
byId("help").addEventListener("close", () => stopwatch.lap());
byId("finish").addEventListener("click", () => byId("done").showModal());
byId("sign-off").addEventListener("click", signOff);

showSaving(grades, async () => {
  wasRefused = true;
  // The server knows what stands. The notice of the refusal outlives the reload, if it is stored.
  await grades.drained();
  if (isFragile()) showProblem("An answer was not saved. Note what it was, and reload this page.");
  else location.reload();
});

for (const step of steps) saveEditedComment(step);
go(steps.some(isOpen) ? steps.findIndex(isOpen) : steps.length - 1);
if (!answers.size) byId("help").showModal();
