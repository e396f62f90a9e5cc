import { loadImage } from "./loading.js";
import { Pane } from "./pane.js";

const heat = JSON.parse(document.getElementById("heat")?.textContent ?? "null");

for (const [view, root] of document.querySelectorAll("[data-exam-images] .pane").entries()) {
  const pane = new Pane(root);
  const showHeat = () => {
    const chosen = document.querySelector("[name=finding]:checked");
    if (heat) pane.showHeat(heat.maps[chosen.value]?.[view], heat.extent);
  };
  document.addEventListener("change", showHeat);
  pane.show(null, "Loading…");
  root.addEventListener("dblclick", () => pane.reset());
  loadImage(root.dataset.url).then(
    (image) => {
      pane.show(image);
      showHeat();
    },
    () => pane.show(null, "This image cannot be loaded. Has its file moved?"),
  );
}
