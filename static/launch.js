// The launch form: each empty field shows what the chosen preset gives it.

import { byId } from "./dom.js";

const presets = JSON.parse(byId("preset-values").textContent);
const form = byId("launch");

function showPreset() {
  for (const [name, value] of Object.entries(presets[form.elements.preset.value] ?? {})) {
    const field = form.elements[name];
    if (field.matches("select")) field.options[0].text = `As the preset: ${value}`;
    else field.placeholder = value ?? "";
    field.disabled = value === null;
    field.closest(".field").hidden = value === null;
  }
}

showPreset();
form.addEventListener("change", showPreset);
// An estimate is of the settings that were sent.
form.addEventListener("input", () => byId("estimate")?.remove());
