export const byId = (id) => document.getElementById(id);

/** Children are appended as nodes or as text, never parsed as markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function showProblem(message = "") {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

/** Such a key press is the browser's shortcut, not the page's. */
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** Buttons with data-key do what their key does, and leave the focus where it was. */
export function bindKeyButtons(press) {
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => press(button.dataset.key));
  }
}
