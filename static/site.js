document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-select]")) target.select();
  if (target.matches("[data-print]")) print();
  if (target.closest("[data-help]")) showKeys();
});

const showKeys = () => document.getElementById("help").showModal();
const KEYS = { "?": showKeys, "/": () => document.querySelector("[type=search]")?.focus() };

// On the window, so that a page's own keys come first.
addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
  if (
    !KEYS[event.key] ||
    typing ||
    event.defaultPrevented ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  )
    return;
  event.preventDefault();
  KEYS[event.key]();
});
