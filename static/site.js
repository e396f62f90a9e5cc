// What every page does.

import { byId, hasModifier } from "./dom.js";
import { watchForms } from "./forms.js";
import { watchPolling } from "./live.js";
import { sendEverything } from "./outbox.js";
import { explainTerms } from "./terms.js";
import { showUnsaved } from "./unsaved.js";

const showKeys = () => byId("help").showModal();
const KEYS = { "?": showKeys, "/": () => document.querySelector("[type=search]")?.focus() };

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-select]")) target.select();
  if (target.matches("[data-print]")) print();
  if (target.closest("[data-help]")) showKeys();
});

// On the window, so that a page's own keys come first.
addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
  if (!KEYS[event.key] || typing || event.defaultPrevented || hasModifier(event)) return;
  event.preventDefault();
  KEYS[event.key]();
});

explainTerms();
watchForms();
watchPolling();
showUnsaved();
sendEverything();
