import { byId, element } from "../dom.js";
import { Typeahead } from "../tagger/typeahead.js";

// A second press that comes with the page must not answer a report that no one has read.
const QUICKEST_READING_MS = 600;

const setup = JSON.parse(byId("setup").textContent);
const names = new Map(setup.findings.map(({ key, name }) => [key, name]));
const chosen = new Map(Object.entries(setup.chosen));
const form = byId("answer");
const typed = byId("typed");
const shownAt = performance.now();
let isUnsaved = false;

const typeahead = new Typeahead(typed, byId("matches"), setup.findings, (key, certainty) => {
  chosen.set(key, certainty);
  changed();
});

function chip(key, certainty) {
  const name = certainty === "uncertain" ? `${names.get(key)}?` : names.get(key);
  const button = element("button", "pill positive", `${name} ×`);
  button.type = "button";
  button.ariaLabel = `Take away ${name}`;
  button.addEventListener("click", () => takeAway(key));
  const field = Object.assign(element("input"), { type: "hidden", name: certainty, value: key });
  return element("span", "", button, field);
}

function draw() {
  const chips = Array.from(chosen, ([key, certainty]) => chip(key, certainty));
  if (!chips.length) chips.push(element("span", "muted", "No finding so far"));
  byId("chosen").replaceChildren(...chips);
  byId("save").textContent = chosen.size ? "Save and go on" : "Save as no finding, and go on";
}

function changed() {
  isUnsaved = true;
  draw();
  typed.focus();
}

function takeAway(key) {
  chosen.delete(key);
  changed();
}

function press(event) {
  const isEmpty = typed.value === "";
  if (event.key === "Enter" && event.shiftKey) {
    if (!event.repeat) form.requestSubmit();
  } else if (event.key === "Enter") {
    if (typeahead.isOpen) typeahead.choose();
  } else if (event.key === "ArrowDown" && !typeahead.isOpen) {
    typeahead.open();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    if (typeahead.isOpen) typeahead.move(event.key === "ArrowDown" ? 1 : -1);
  } else if (event.key === "Escape") {
    typeahead.close();
  } else if (event.key === "Backspace" && isEmpty) {
    if (!event.repeat) takeAway([...chosen.keys()].at(-1));
  } else if (event.key === "ArrowLeft" && event.shiftKey && isEmpty) {
    byId("previous")?.click();
  } else {
    return;
  }
  event.preventDefault();
}

typed.addEventListener("keydown", press);
form.addEventListener("submit", (event) => {
  // Half a name in the box is a finding that would be lost.
  if (typed.value.trim() || performance.now() - shownAt < QUICKEST_READING_MS) {
    event.preventDefault();
    typed.focus();
  } else {
    isUnsaved = false;
  }
});
addEventListener("beforeunload", (event) => {
  if (isUnsaved) event.preventDefault();
});
draw();
