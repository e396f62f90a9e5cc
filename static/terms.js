// Shows what a term of art means while it is pointed at, or has the focus.

import { element } from "./dom.js";

const MARGIN = 8;
// One box for the whole page, since a table that scrolls would clip a box of its own.
const box = element("div", "explanation");
box.id = "explanation";
box.role = "tooltip";
let explained = null;

function show(term) {
  hide();
  explained = term;
  term.setAttribute("aria-describedby", box.id);
  box.textContent = term.dataset.explanation;
  document.body.append(box);
  const place = term.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - box.offsetWidth - MARGIN;
  const fitsBelow = place.bottom + box.offsetHeight < innerHeight;
  box.style.left = `${scrollX + Math.max(MARGIN, Math.min(place.left, furthest))}px`;
  box.style.top = `${scrollY + (fitsBelow ? place.bottom : place.top - box.offsetHeight)}px`;
}

function hide() {
  explained?.removeAttribute("aria-describedby");
  explained = null;
  box.remove();
}

function follow({ target }) {
  const term = target.closest?.(".term");
  if (term) show(term);
  else if (target !== box) hide();
}

export function explainTerms() {
  document.addEventListener("mouseover", follow);
  document.addEventListener("focusin", follow);
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") hide();
  });
}
