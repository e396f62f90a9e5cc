import { byId, hasModifier } from "./dom.js";

const STEPS = { ArrowRight: 1, ArrowLeft: -1, Backspace: -1 };

const form = byId("sorting");
const tiles = [...form.querySelectorAll("fieldset")];
let current = 0;

function moveTo(place) {
  tiles[current].classList.remove("current");
  current = Math.max(0, Math.min(tiles.length - 1, place));
  tiles[current].classList.add("current");
  tiles[current].scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (hasModifier(event) || event.repeat || event.target.closest("dialog")) return;
  const letter = event.key.toLowerCase();
  const choice = [...tiles[current].elements].find((input) => input.dataset.letter === letter);
  if (choice) {
    choice.checked = true;
    moveTo(current + 1);
  } else if (STEPS[event.key]) {
    moveTo(current + STEPS[event.key]);
  } else if (event.key === "Enter" && !event.target.closest("a, button")) {
    form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
});

for (const [place, tile] of tiles.entries()) tile.addEventListener("click", () => moveTo(place));
tiles[0].classList.add("current");
