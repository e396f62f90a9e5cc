import { loadImage, loadPreview } from "./loading.js";
import { Pane } from "./pane.js";

/** A case's frontal and lateral side by side, with the next case loaded ahead. */
export class Lightbox {
  #cases = new Map();
  #position = -1;

  constructor(root, count) {
    Object.assign(this, { root, count });
    this.panes = [...root.children].map((child) => new Pane(child));
    this.#activate(this.panes[0]);
    for (const pane of this.panes) {
      pane.root.addEventListener("pointerenter", () => this.#activate(pane));
      pane.root.addEventListener("dblclick", () => this.commands.f());
    }
  }

  commands = {
    w: () => this.active.nextPreset(),
    i: () => this.active.invert(),
    h: () => this.active.flip(),
    t: () => this.active.rotate(),
    o: () => this.active.actualSize(),
    r: () => this.panes.forEach((pane) => pane.reset()),
    f: () => this.#press("f", this.root.classList.toggle("single")),
    m: () => {
      const measuring = !this.active.measuring;
      for (const pane of this.panes) pane.measuring = measuring;
      this.#press("m", measuring);
    },
  };

  /** Resolves true once the case is there at full depth, or false if another was asked for. */
  async show(position) {
    this.#position = position;
    for (const kept of this.#cases.keys())
      if (Math.abs(kept - position) > 2) this.#cases.delete(kept);
    // Each case starts with both views, so that a lateral is never overlooked.
    if (this.root.classList.contains("single")) this.commands.f();
    const wanted = this.#load(position);
    if (!wanted.images) this.#showPreviews(position, wanted);
    try {
      await wanted.loading;
    } catch (error) {
      if (this.#position !== position) return false;
      for (const pane of this.panes)
        pane.show(null, `The image cannot be loaded (${error.message}). Retrying…`);
      await new Promise((resolve) => setTimeout(resolve, 2000));
      return this.#position === position && this.show(position);
    }
    if (this.#position !== position) return false;
    this.panes.forEach((pane, view) =>
      pane.show(wanted.images[view], wanted.images[view] ? "" : "This exam has no lateral image."),
    );
    // After this case is on screen, so that loading the next does not delay it.
    setTimeout(() => this.#loadAhead(position), 150);
    return true;
  }

  async #loadAhead(position) {
    for (const next of [position + 1, position + 2]) {
      if (this.#position !== position || next >= this.count) return;
      const images = await this.#load(next).loading.catch(() => []);
      // One task each, so that a drag in progress loses a frame or two at most.
      if (next === position + 1)
        images.forEach((image, view) => setTimeout(() => this.panes[view].prepare(image)));
    }
  }

  #load(position) {
    if (!this.#cases.has(position)) {
      const entry = {};
      const images = this.panes.map((pane) =>
        loadImage(`${position}/${pane.root.dataset.name}/pixels`),
      );
      entry.loading = Promise.all(images).then((loaded) => (entry.images = loaded));
      entry.loading.catch(() => this.#cases.delete(position));
      this.#cases.set(position, entry);
    }
    return this.#cases.get(position);
  }

  #showPreviews(position, wanted) {
    for (const pane of this.panes) {
      pane.show(null, "Loading the full image…");
      loadPreview(`${position}/${pane.root.dataset.name}/preview`).then((bitmap) => {
        if (this.#position === position && !wanted.images) pane.showPreview(bitmap);
      });
    }
  }

  #activate(active) {
    this.active = active;
    for (const pane of this.panes) pane.root.classList.toggle("active", pane === active);
  }

  #press(key, pressed) {
    document.querySelector(`[data-key="${key}"]`).ariaPressed = String(pressed);
  }
}
