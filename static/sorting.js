const form = document.getElementById("sorting");
const tiles = [...form.querySelectorAll("fieldset")];
let current = 0;

function moveTo(place) {
  current = Math.max(0, Math.min(tiles.length - 1, place));
  tiles.forEach((tile, number) => tile.classList.toggle("current", number === current));
  tiles[current].scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    event.repeat ||
    event.target.closest("dialog")
  )
    return;
  const choice = [...tiles[current].elements].find(
    (input) => input.dataset.letter === event.key.toLowerCase(),
  );
  const step = choice ? 1 : { ArrowRight: 1, ArrowLeft: -1, Backspace: -1 }[event.key];
  if (choice) choice.checked = true;
  if (step) moveTo(current + step);
  else if (event.key === "Enter" && !event.target.closest("a, button")) form.requestSubmit();
  else return;
  event.preventDefault();
});

tiles.forEach((tile, number) => tile.addEventListener("click", () => moveTo(number)));
tiles[0].classList.add("current");
