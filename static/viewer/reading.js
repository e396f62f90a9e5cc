import { bindKeyButtons, byId, showProblem } from "../dom.js";
import { newKey, Outbox, post, Refused } from "../outbox.js";
import { Stopwatch } from "../stopwatch.js";
import { Lightbox } from "./lightbox.js";

// Sooner than this, a press is the second half of a double one and not an answer to a new question.
const QUICKEST_ANSWER_MS = 300;

const setup = JSON.parse(byId("setup").textContent);
const lightbox = new Lightbox(byId("panes"), setup.cases);
const stopwatch = new Stopwatch();
const outbox = new Outbox(
  `${location.pathname}grade/`,
  byId("reading").dataset.user,
  byId("saving"),
  (grade, cause) => {
    answers.delete(idOf(grade));
    alert(`Your answer to case ${grade.position + 1} was not saved. ${cause}`);
    outbox.drained().then(() => location.reload());
  },
);

// A step is one question on one case, unaided or aided.
const idOf = ({ position, question, aided }) => `${position}/${question}/${aided}`;
const steps = Array.from({ length: setup.cases }, (_, position) =>
  (setup.aided ? [false, true] : [false]).flatMap((aided) =>
    setup.questions.map((_, question) => ({ position, question, aided })),
  ),
).flat();
const answers = new Map([...setup.answers, ...outbox.pending].map((each) => [idOf(each), each]));
const revealed = new Set(setup.revealed);
const aids = new Map();

let current = 0;
let shownCase = -1;
let readyAt = Infinity;
let heatVisible = true;
let visit = 0;

const firstOpen = (from = 0) =>
  steps.findIndex((step, index) => index >= from && !answers.has(idOf(step)));
const isLocked = (step) => !step.aided && revealed.has(step.position);

async function go(index) {
  const own = ++visit;
  const step = steps[(current = index)];
  readyAt = Infinity;
  showProblem();
  byId("comment").value = answers.get(idOf(step))?.comment ?? "";
  draw();
  if (shownCase !== step.position) {
    shownCase = -1;
    if (!(await lightbox.show(step.position)) || own !== visit) return;
    shownCase = step.position;
  }
  if (step.aided && !aids.has(step.position)) {
    try {
      await outbox.drained();
      if (own !== visit) return;
      revealed.add(step.position);
      aids.set(step.position, (await post("aid/", { position: step.position })).aid);
    } catch (error) {
      showProblem(`The model’s answer cannot be loaded: ${error.message}`);
      if (!(error instanceof Refused)) setTimeout(() => own === visit && go(index), 2000);
      return;
    }
    if (own !== visit) return;
  }
  readyAt = performance.now() + QUICKEST_ANSWER_MS;
  stopwatch.lap();
  draw();
}

function draw() {
  const step = steps[current];
  const given = answers.get(idOf(step));
  const { name, definition } = setup.questions[step.question];
  const ofSeveral =
    setup.questions.length > 1 ? ` (${step.question + 1} of ${setup.questions.length})` : "";
  const practice = step.position < setup.practice ? " · practice, does not count" : "";
  byId("position").textContent = `Case ${step.position + 1} of ${setup.cases}${practice}`;
  byId("progress").value = answers.size / steps.length;
  byId("question").textContent = `${name[0].toUpperCase()}${name.slice(1)}?${ofSeveral}`;
  byId("definition").textContent = byId("definition").title = definition;
  byId("finish").hidden = firstOpen() >= 0;

  const aid = step.aided && aids.get(step.position)?.[step.question];
  const call =
    aid &&
    `Model: ${Math.round(aid.score * 100)}%, ${aid.score >= aid.threshold ? "above" : "below"} its threshold`;
  byId("aid").textContent = call || (isLocked(step) ? "Locked" : setup.aided ? "On your own" : "");
  lightbox.panes.forEach((pane, view) =>
    pane.showHeat(heatVisible && aid && aid.heat[view], setup.heatExtent),
  );

  for (const button of byId("answers").querySelectorAll("button")) {
    const { answer, rating } = button.dataset;
    button.disabled = readyAt === Infinity || isLocked(step);
    button.ariaPressed = String(
      Boolean(given) && (rating ? Number(rating) === given.rating : answer === given.answer),
    );
  }
}

function record(answer, rating) {
  const step = steps[current];
  const grade = {
    ...step,
    answer,
    rating,
    comment: byId("comment").value,
    seconds: stopwatch.lap(),
    key: newKey(),
  };
  outbox.add(grade);
  answers.set(idOf(step), grade);
}

function answer(value, rating = null) {
  if (performance.now() < readyAt || isLocked(steps[current])) return;
  const isChange = answers.has(idOf(steps[current]));
  record(value, rating);
  const next = current + 1 < steps.length ? current + 1 : firstOpen();
  const complete = firstOpen() < 0 && (!isChange || next < 0);
  if (!complete) return go(next);
  draw();
  byId("done").showModal();
}

function move(by) {
  const index = current + by;
  if (by > 0 && !answers.has(idOf(steps[current]))) {
    // An image that will not load must not block the rest of the study.
    const nextCase = steps.findIndex(({ position }) => position > steps[current].position);
    if (nextCase >= 0) go(nextCase);
  } else if (steps[index]) {
    // Going back must not reveal the aid for a case that was skipped.
    const early = steps.findIndex(
      (step) => step.position === steps[index].position && !step.aided && !answers.has(idOf(step)),
    );
    go(steps[index].aided && early >= 0 ? early : index);
  }
}

const COMMANDS = {
  ...lightbox.commands,
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((rating) => [
      rating,
      () => answer(rating > 3 ? "present" : "absent", rating),
    ]),
  ),
  ...(setup.aided
    ? { a: () => ((heatVisible = !heatVisible), draw()) }
    : { y: () => answer("present"), n: () => answer("absent") }),
  u: () => answer("cannot assess"),
  c: () => byId("comment").focus(),
  "?": () => byId("help").showModal(),
  arrowleft: () => move(-1),
  arrowright: () => move(1),
};

document.addEventListener("keydown", (event) => {
  if (event.target === byId("comment"))
    return ["Enter", "Escape"].includes(event.key) && event.target.blur();
  const command = COMMANDS[event.key.toLowerCase()];
  if (
    !command ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    document.querySelector("dialog[open]")
  )
    return;
  event.preventDefault();
  if (!event.repeat) command();
});
bindKeyButtons((key) => {
  byId("comment").blur();
  COMMANDS[key.toLowerCase()]();
});

byId("comment").addEventListener("change", () => {
  const given = answers.get(idOf(steps[current]));
  if (given && !isLocked(steps[current])) record(given.answer, given.rating);
});
byId("help").addEventListener("close", () => stopwatch.lap());
byId("finish").addEventListener("click", () => byId("done").showModal());
byId("sign-off").addEventListener("click", async () => {
  try {
    await outbox.drained();
    await post("sign-off/", {});
    location.reload();
  } catch (error) {
    showProblem(`You are not signed off: ${error.message}`);
  }
});

outbox.flush();
go(firstOpen() < 0 ? steps.length - 1 : firstOpen());
if (!answers.size) byId("help").showModal();
