import { loadImage } from "./loading.js";
import { Pane } from "./pane.js";

for (const root of document.querySelectorAll("[data-exam-images] .pane")) {
  const pane = new Pane(root);
  pane.show(null, "Loading…");
  root.addEventListener("dblclick", () => pane.reset());
  loadImage(root.dataset.url).then(
    (image) => pane.show(image),
    () => pane.show(null, "This image cannot be loaded. Has its file moved?"),
  );
}
