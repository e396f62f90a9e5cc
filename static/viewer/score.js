import { byId } from "../dom.js";

const LOWEST_PRESENT_SCORE = 50;

export const answerFor = (score) => (score >= LOWEST_PRESENT_SCORE ? "present" : "absent");

/** A score from 0 to 100, typed or chosen on the slider. It starts empty, so as to suggest none. */
export class ScoreEntry {
  value = null;
  #isTyping = false;
  #slider = byId("slider");

  constructor() {
    const takeSlider = () => this.show(this.#slider.valueAsNumber);
    this.#slider.addEventListener("input", takeSlider);
    // A click on the very spot where the slider rests is no input to the browser.
    this.#slider.addEventListener("click", () => {
      takeSlider();
      this.#slider.blur();
    });
  }

  show(value) {
    this.value = value;
    this.#isTyping = false;
    this.#slider.value = value ?? LOWEST_PRESENT_SCORE;
    this.#slider.classList.toggle("unset", value === null);
    byId("score").textContent = value === null ? "Type a score" : `${value}: ${answerFor(value)}`;
  }

  type(digit) {
    const longer = this.#isTyping ? this.value * 10 + digit : digit;
    this.show(longer <= 100 ? longer : digit);
    this.#isTyping = true;
  }

  erase() {
    this.show(this.value >= 10 ? Math.floor(this.value / 10) : null);
    this.#isTyping = this.value !== null;
  }
}
