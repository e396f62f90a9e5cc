import { pause } from "../requests.js";
import { areLargerStacked } from "./arrangement.js";
import { loadImage, loadPreview } from "./loading.js";
import { Pane } from "./pane.js";

const SQUARE = { width: 1, height: 1 };

/** A case's frontal and lateral, as large as the window allows, with the next case loaded ahead. */
export class Lightbox {
  #cases = new Map();
  #position = -1;
  #images = [SQUARE, SQUARE];

  /** `folderOf` gives the address under which a position's images are. */
  constructor(root, count, folderOf = String) {
    this.root = root;
    this.count = count;
    this.folderOf = folderOf;
    this.panes = [...root.children].map((child) => new Pane(child));
    this.#activate(this.panes[0]);
    for (const pane of this.panes) {
      pane.root.addEventListener("pointerenter", () => this.#activate(pane));
      pane.root.addEventListener("dblclick", () => this.commands.f());
    }
    new ResizeObserver(() => this.#arrange()).observe(root);
  }

  commands = {
    w: () => this.active.nextPreset(),
    i: () => this.active.invert(),
    h: () => this.active.flip(),
    t: () => this.active.rotate(),
    o: () => this.active.actualSize(),
    r: () => {
      for (const pane of this.panes) pane.reset();
    },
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
    for (const kept of this.#cases.keys()) {
      if (Math.abs(kept - position) > 2) this.#cases.delete(kept);
    }
    // Each case starts with both views, so that a lateral is never overlooked.
    if (this.root.classList.contains("single")) this.commands.f();
    const wanted = this.#load(position);
    if (!wanted.images) this.#showPreviews(position, wanted);
    try {
      await wanted.loading;
    } catch (error) {
      if (this.#position !== position) return false;
      for (const pane of this.panes) {
        pane.show(null, `The image cannot be loaded (${error.message}). Retrying…`);
      }
      await pause(2000);
      return this.#position === position && this.show(position);
    }
    if (this.#position !== position) return false;
    this.#showImages(wanted.images);
    // After this case is on screen, so that loading the next does not delay it.
    setTimeout(() => this.#loadAhead(position), 150);
    return true;
  }

  #showImages(images) {
    for (const [view, pane] of this.panes.entries()) {
      const missing = `This exam has no ${pane.root.dataset.name} image.`;
      pane.show(images[view], images[view] ? "" : missing);
      pane.root.classList.toggle("missing", !images[view]);
    }
    if (!this.active.image) this.#activate(this.panes[0]);
    this.#images = images;
    this.#arrange();
  }

  /** A missing view shrinks to a line of text below the other. */
  #arrange() {
    const box = this.root.getBoundingClientRect();
    const stacked = this.#images.includes(null) || areLargerStacked(this.#images, box);
    this.root.classList.toggle("stacked", stacked);
  }

  async #loadAhead(position) {
    for (const next of [position + 1, position + 2]) {
      if (this.#position !== position || next >= this.count) return;
      const images = await this.#load(next).loading.catch(() => []);
      if (next > position + 1) return;
      // One task each, so that a drag in progress loses a frame or two at most.
      for (const [view, image] of images.entries()) {
        setTimeout(() => this.panes[view].prepare(image));
      }
    }
  }

  #address(position, pane, form) {
    return `${this.folderOf(position)}/${pane.root.dataset.name}/${form}`;
  }

  #load(position) {
    if (!this.#cases.has(position)) {
      const urls = this.panes.map((pane) => this.#address(position, pane, "pixels"));
      const entry = { loading: Promise.all(urls.map(loadImage)), images: null };
      entry.loading.then(
        (images) => {
          entry.images = images;
        },
        () => this.#cases.delete(position),
      );
      this.#cases.set(position, entry);
    }
    return this.#cases.get(position);
  }

  #showPreviews(position, wanted) {
    for (const pane of this.panes) {
      pane.show(null, "Loading the full image…");
      loadPreview(this.#address(position, pane, "preview")).then((bitmap) => {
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
