import { element } from "../dom.js";
import { drawMarks, markBetween } from "./marks.js";
import { heatPicture, sample, shade } from "./render.js";

// The shift of the level towards white, and the width, are shares of the file's own window.
const PRESETS = [
  { name: "as stored", shift: 0, width: 1 },
  { name: "lungs", shift: -0.15, width: 0.65 },
  { name: "mediastinum", shift: 0.22, width: 0.55 },
  { name: "bone", shift: 0.1, width: 0.7 },
  { name: "wide", shift: 0, width: 1.5 },
];

/** One image with PACS habits. Coordinates are the canvas's, in device pixels. */
export class Pane {
  image = null;
  measuring = false;
  /** If marks can be made: their `kind`, whether the tool `isArmed`, and what to do `onMark`. */
  marking = null;
  #marks = [];
  #unfinishedMark = null;
  #preview = null;
  #heat = null;
  #prepared = null;
  #moved = true;
  #frame = 0;

  constructor(root) {
    this.root = root;
    this.canvas = element("canvas");
    Object.assign(this.canvas, { role: "img", ariaLabel: `The ${root.dataset.name} image` });
    this.context = this.canvas.getContext("2d", { alpha: false });
    this.caption = element("p");
    this.notice = element("p", "notice");
    root.append(this.canvas, this.caption, this.notice);
    new ResizeObserver(() => this.#resize()).observe(root);
    root.addEventListener("contextmenu", (event) => event.preventDefault());
    root.addEventListener("pointerdown", (event) => this.#drag(event));
    root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.reset();
  }

  show(image, notice = "") {
    this.image = image;
    this.#preview = null;
    this.#heat = null;
    this.#marks = [];
    this.#unfinishedMark = null;
    this.notice.textContent = notice;
    this.notice.hidden = !notice;
    this.reset();
    if (image && this.#prepared?.image === image) {
      this.values = this.#prepared.values;
      this.#moved = false;
      this.#prepared = null;
    }
  }

  /** Do now the slow part of showing `image`, which is coming next. */
  prepare(image) {
    const { width, height } = this.canvas;
    if (!image || this.#prepared?.image === image) return;
    this.#prepared = { image, values: new Uint32Array(width * height) };
    sample(
      image,
      this.#placement(image, new DOMMatrix()).inverse(),
      width,
      height,
      this.#prepared.values,
    );
  }

  showPreview(bitmap) {
    this.#preview = bitmap;
    this.#redraw();
  }

  /** `extent` is the central share of the image that the map covers. */
  showHeat(rows, extent) {
    this.#heat = rows ? { picture: heatPicture(rows), extent } : null;
    this.#redraw();
  }

  showMarks(marks) {
    this.#marks = marks;
    this.#redraw();
  }

  reset() {
    const { low, high, inverted } = this.image ?? {};
    this.window = { low, high, inverted };
    this.preset = 0;
    this.view = new DOMMatrix(); // on top of fitting the image, about the canvas's centre
    this.ruler = null;
    this.#move(new DOMMatrix());
  }

  invert() {
    this.window.inverted = !this.window.inverted;
    this.#redraw();
  }

  flip() {
    this.#move(new DOMMatrix().flipX());
  }

  rotate() {
    this.#move(new DOMMatrix().rotate(90));
  }

  actualSize() {
    if (!this.image) return;
    this.#move(new DOMMatrix().scale(1 / this.#scale));
    // Onto whole pixels, or each screen pixel would blend four of the image's.
    const { e, f } = this.#toScreen;
    this.#move(new DOMMatrix().translate(Math.round(e) - e, Math.round(f) - f));
  }

  nextPreset() {
    if (!this.image) return;
    this.preset = (this.preset + 1) % PRESETS.length;
    const { shift, width } = PRESETS[this.preset];
    const { low, high, inverted } = this.image;
    this.#setWindow(
      (low + high) / 2 + shift * (high - low) * (inverted ? -1 : 1),
      width * (high - low),
    );
  }

  get #toScreen() {
    return this.#placement(this.image, this.view);
  }

  #placement({ width, height, aspect }, view) {
    const fit = Math.min(this.canvas.width / width, this.canvas.height / (height * aspect));
    return new DOMMatrix()
      .translate(this.canvas.width / 2, this.canvas.height / 2)
      .multiply(view)
      .scale(fit, fit * aspect)
      .translate(-width / 2, -height / 2);
  }

  get #scale() {
    const { a, b } = this.#toScreen;
    return Math.hypot(a, b);
  }

  #setWindow(level, width) {
    const half = Math.max(width, 1) / 2;
    Object.assign(this.window, { low: level - half, high: level + half });
    this.#redraw();
  }

  #move(change) {
    this.view = change.multiply(this.view);
    this.#moved = true;
    this.#redraw();
  }

  #resize() {
    const box = this.root.getBoundingClientRect();
    // Multiples of 4 are whole numbers of both CSS and device pixels at every usual density.
    const [width, height] = [box.width, box.height].map((side) =>
      Math.round(Math.max(4, side - (side % 4)) * devicePixelRatio),
    );
    Object.assign(this.canvas, { width, height });
    // Exactly its own pixels: stretched over a fraction more, the whole image would blur.
    Object.assign(this.canvas.style, {
      width: `${width / devicePixelRatio}px`,
      height: `${height / devicePixelRatio}px`,
    });
    this.#prepared = null;
    this.screen = new ImageData(width, height);
    this.values = new Uint32Array(width * height);
    this.#move(new DOMMatrix());
  }

  #point({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    return new DOMPoint(
      (clientX - box.left) * devicePixelRatio,
      (clientY - box.top) * devicePixelRatio,
    );
  }

  #wheel(event) {
    event.preventDefault();
    if (!this.image) return;
    const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002));
    if (factor > 1 ? this.#scale > 40 : this.#scale < 0.03) return;
    const { x, y } = this.#point(event);
    this.#move(
      new DOMMatrix().scale(
        factor,
        factor,
        1,
        x - this.canvas.width / 2,
        y - this.canvas.height / 2,
      ),
    );
  }

  #drag(down) {
    if (!this.image) return;
    const pans = down.button !== 0 || down.shiftKey;
    const start = this.#point(down);
    const marks = !pans && this.marking && (this.marking.isArmed || down.ctrlKey || down.metaKey);
    let last = start;
    if (marks) this.#stretchMark(start, start);
    this.root.setPointerCapture(down.pointerId);
    this.root.onlostpointercapture = () => {
      this.root.onpointermove = null;
      const mark = this.#unfinishedMark;
      this.#unfinishedMark = null;
      if (mark) this.marking.onMark({ view: this.root.dataset.name, ...mark });
    };
    this.root.onpointermove = (event) => {
      const now = this.#point(event);
      const dx = now.x - last.x;
      const dy = now.y - last.y;
      last = now;
      if (!this.image) return;
      if (pans) {
        this.#move(new DOMMatrix().translate(dx, dy));
      } else if (marks) {
        this.#stretchMark(start, now);
      } else if (this.measuring) {
        this.ruler = [start, now].map((point) => this.#toScreen.inverse().transformPoint(point));
        this.#redraw();
      } else {
        // Right widens the window and down darkens, whichever way the file stores white.
        const { low, high, inverted } = this.window;
        const perPixel = Math.max(high - low, this.image.max / 50) / 400 / devicePixelRatio;
        this.preset = -1;
        this.#setWindow(
          (low + high) / 2 + dy * perPixel * (inverted ? -1 : 1),
          high - low + dx * perPixel,
        );
      }
    };
  }

  #stretchMark(...corners) {
    const [from, to] = corners.map((point) => this.#toScreen.inverse().transformPoint(point));
    this.#unfinishedMark = markBetween(from, to, this.marking.kind, this.image);
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.image && this.screen) this.#drawImage();
      else this.#drawPreview();
    });
  }

  #drawPreview() {
    const { width, height } = this.canvas;
    this.context.fillStyle = "#000";
    this.context.fillRect(0, 0, width, height);
    this.caption.textContent = this.root.dataset.name;
    if (!this.#preview) return;
    const fit = Math.min(width / this.#preview.width, height / this.#preview.height);
    const across = this.#preview.width * fit;
    const down = this.#preview.height * fit;
    this.context.drawImage(this.#preview, (width - across) / 2, (height - down) / 2, across, down);
  }

  #drawImage() {
    const { image, context } = this;
    const toScreen = this.#toScreen;
    if (this.#moved) {
      sample(image, toScreen.inverse(), this.canvas.width, this.canvas.height, this.values);
    }
    this.#moved = false;
    shade(image, this.window, this.values, this.screen);
    context.putImageData(this.screen, 0, 0);
    if (this.#heat) {
      const { picture, extent } = this.#heat;
      const margin = (1 - extent) / 2;
      context.setTransform(toScreen.scale(image.width, image.height));
      context.imageSmoothingQuality = "high";
      context.drawImage(picture, margin, margin, extent, extent);
      context.resetTransform();
    }
    drawMarks(context, toScreen, [...this.#marks, this.#unfinishedMark].filter(Boolean));
    const { a, b, c, d } = this.view;
    const notes = [this.root.dataset.name, `${Math.round(this.#scale * 100)}%`];
    notes.push(PRESETS[this.preset]?.name ?? "window changed");
    if (this.window.inverted !== image.inverted) notes.push("inverted");
    if (a * d - b * c < 0) notes.push("FLIPPED");
    if (this.ruler) notes.push(this.#drawRuler(toScreen));
    this.caption.textContent = notes.join(" · ");
  }

  /** Returns the length as text. */
  #drawRuler(toScreen) {
    const { context, image } = this;
    const [from, to] = this.ruler;
    const [down, across] = image.spacing ?? [image.aspect, 1];
    const length = Math.hypot((to.x - from.x) * across, (to.y - from.y) * down);
    const text = image.spacing
      ? `${length.toFixed(1)} mm`
      : `${Math.round(length)} pixels (no spacing known)`;
    const [start, end] = this.ruler.map((point) => toScreen.transformPoint(point));
    Object.assign(context, {
      strokeStyle: "#ffd54a",
      fillStyle: "#ffd54a",
      lineWidth: 1.5 * devicePixelRatio,
    });
    context.font = `${14 * devicePixelRatio}px system-ui`;
    context.stroke(new Path2D(`M${start.x} ${start.y}L${end.x} ${end.y}`));
    context.fillText(text, end.x + 8 * devicePixelRatio, end.y);
    return text;
  }
}
