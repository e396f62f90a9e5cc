import { bindKeyButtons, byId, counted, hasModifier, showProblem } from "../dom.js";
import { queueFor } from "../outbox.js";
import { newKey, post, Refused } from "../requests.js";
import { Stopwatch } from "../stopwatch.js";
import { isFragile } from "../storage.js";
import { showSaving } from "../unsaved.js";
import { aidInWords } from "./aid.js";
import { commentFor, dropDraft, keepDraft } from "./comments.js";
import { clearReport, loadReport, showPanelAnswers } from "./evidence.js";
import { Lightbox } from "./lightbox.js";
import { answerFor, ScoreEntry } from "./score.js";
import { idOf, stepsOf } from "./steps.js";

// Sooner than this, a press is the second half of a double one and not an answer to a new question.
const QUICKEST_ANSWER_MS = 300;
const LOWEST_PRESENT_RATING = 4;
const MAX_MARKS = 20;
const RETRY_MS = 2000;

const setup = JSON.parse(byId("setup").textContent);
const commentBox = byId("comment");
const lightbox = new Lightbox(byId("panes"), setup.first_position + setup.cases);
const stopwatch = new Stopwatch();
const grades = queueFor(`${location.pathname}grade/`);
const score = setup.scale === "score" ? new ScoreEntry() : null;
const marking = { kind: setup.marks, isArmed: false, onMark: addMark };
const steps = stepsOf(setup);
const disputes = new Map(setup.disputes.map((each) => [idOf({ ...each, aided: false }), each]));

const answers = new Map();
for (const grade of [...setup.answers, ...grades.waiting.map(({ body }) => body)]) {
  if (grade.position >= setup.first_position) answers.set(idOf(grade), grade);
}
const unsentMarks = new Map();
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
const caseNumber = (position) => position - setup.first_position + 1;

/** An aided step starts with the marks of the unaided one. */
function marksOn(step) {
  const earlier = answers.get(idOf(step)) ?? answers.get(idOf({ ...step, aided: false }));
  return unsentMarks.get(idOf(step)) ?? earlier?.marks ?? [];
}

async function go(index) {
  saveEditedComment(steps[current]);
  visits += 1;
  const visit = visits;
  const hasMovedOn = () => visit !== visits;
  const retry = () => setTimeout(() => hasMovedOn() || go(index), RETRY_MS);
  const step = steps[index];
  current = index;
  readyAt = Infinity;
  showProblem();
  commentBox.value = commentOn(step);
  score?.show(answers.get(idOf(step))?.rating ?? null);
  draw();
  if (shownCase !== step.position) {
    shownCase = -1;
    if (setup.shows_report) clearReport();
    if (!(await lightbox.show(step.position)) || hasMovedOn()) return;
    if (setup.shows_report) {
      const report = await loadReport(step.position).catch((error) => error);
      if (hasMovedOn()) return;
      if (report instanceof Error) {
        showProblem(`The report cannot be loaded: ${report.message}`);
        retry();
        return;
      }
      byId("report").textContent = report;
    }
    shownCase = step.position;
  }
  if (step.aided && !aids.has(step.position)) {
    if (setup.aided) await grades.drained();
    // Showing the aid would lock an answer that the reader did not mean to stand.
    if (hasMovedOn() || wasRefused) return;
    try {
      revealed.add(step.position);
      aids.set(step.position, (await post("aid/", { position: step.position })).aid);
    } catch (error) {
      showProblem(`The model’s answer cannot be loaded: ${error.message}`);
      if (!(error instanceof Refused)) retry();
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
  let position = `Case ${caseNumber(step.position)} of ${setup.cases}`;
  if (caseNumber(step.position) <= setup.practice) position += " · practice, does not count";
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
  const byPanel = disputes.get(idOf(step))?.answers;
  if (byPanel) showPanelAnswers(byPanel);
  if (setup.marks !== "none") drawMarks(step, byPanel ?? []);

  const given = answers.get(idOf(step));
  for (const button of byId("answers").querySelectorAll("button")) {
    const { answer, rating } = button.dataset;
    const isGiven = rating ? Number(rating) === given?.rating : answer === given?.answer;
    if (rating || answer) button.ariaPressed = String(isGiven);
    button.disabled = readyAt === Infinity || isLocked(step);
  }
}

function drawAid(step) {
  const aid = step.aided ? aids.get(step.position)?.[step.question] : null;
  let text = "";
  if (aid) {
    text = aidInWords(aid);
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

function drawMarks(step, byPanel) {
  const others = byPanel.flatMap(({ marks }) => marks).map((mark) => ({ ...mark, byOthers: true }));
  const marks = shownCase === step.position ? [...others, ...marksOn(step)] : [];
  for (const pane of lightbox.panes) {
    pane.showMarks(marks.filter(({ view }) => view === pane.root.dataset.name));
  }
  byId("mark").ariaPressed = String(marking.isArmed);
  byId("unmark").disabled = isLocked(step) || !marksOn(step).length;
}

function addMark(mark) {
  marking.isArmed = false;
  const marks = [...marksOn(steps[current]), mark];
  if (marks.length > MAX_MARKS) showProblem(`An answer takes at most ${MAX_MARKS} marks.`);
  setMarks(marks.slice(0, MAX_MARKS));
}

/** They are sent with the step's answer, and at once if it has one already. */
function setMarks(marks) {
  const step = steps[current];
  if (readyAt !== Infinity && !isLocked(step) && marks.length !== marksOn(step).length) {
    unsentMarks.set(idOf(step), marks);
    const given = answers.get(idOf(step));
    if (given) record(step, given.answer, given.rating);
  }
  draw();
}

function armMarking() {
  marking.isArmed = !marking.isArmed;
  draw();
}

function summaryOf({ position, question, aided, answer, rating, comment, marks }) {
  let summary = `${byId("study").textContent}, case ${caseNumber(position)}, `;
  summary += setup.questions[question].name;
  if (aided) summary += " with the model’s help";
  summary += `: ${answer}`;
  if (rating !== null) summary += ` (${rating})`;
  if (marks.length) summary += `, with ${counted(marks.length, "mark")}`;
  if (comment) summary += `, with the comment “${comment}”`;
  return summary;
}

function record(step, answer, rating) {
  const grade = {
    ...step,
    answer,
    rating,
    comment: commentOn(step),
    marks: marksOn(step),
    seconds: stopwatch.lap(),
    key: newKey(),
    replaces: answers.get(idOf(step))?.key ?? null,
  };
  answers.set(idOf(step), grade);
  grades.add(grade, summaryOf(grade));
  dropDraft(idOf(step));
  unsentMarks.delete(idOf(step));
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
    await post("sign-off/", { sitting: setup.sitting });
    location.reload();
  } catch (error) {
    showProblem(`You are not signed off: ${error.message}`);
  }
}

/** A score typed before its case is there would be given to a case that the reader has not seen. */
function whenReady(action) {
  return () => readyAt === Infinity || isLocked(steps[current]) || action();
}

const commands = {
  ...lightbox.commands,
  u: () => answer("cannot assess"),
  c: () => commentBox.focus(),
  "?": () => byId("help").showModal(),
  arrowleft: () => move(-1),
  arrowright: () => move(1),
};
if (score) {
  for (let digit = 0; digit <= 9; digit++) commands[digit] = whenReady(() => score.type(digit));
  commands.backspace = whenReady(() => score.erase());
  commands.enter = () => score.value === null || answer(answerFor(score.value), score.value);
} else {
  for (let rating = 1; rating <= 6; rating++) {
    commands[rating] = () => answer(rating >= LOWEST_PRESENT_RATING ? "present" : "absent", rating);
  }
}
if (setup.heatExtent) commands.a = toggleHeat;
if (!setup.needs_rating) {
  commands.y = () => answer("present");
  commands.n = () => answer("absent");
}
if (setup.marks !== "none") {
  for (const pane of lightbox.panes) pane.marking = marking;
  commands.k = armMarking;
  commands.x = () => setMarks(marksOn(steps[current]).slice(0, -1));
}

document.addEventListener("keydown", (event) => {
  if (event.target === commentBox) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) commentBox.blur();
    return;
  }
  if (event.key === "Enter" && event.target.matches("a, button")) return;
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
