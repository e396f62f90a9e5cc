import { element } from "../dom.js";

/** Lower is better; undefined is no match. */
function closeness(finding, typed) {
  const name = finding.name.toLowerCase();
  const short = finding.abbreviations
    .toLowerCase()
    .split(",")
    .map((each) => each.trim());
  const words = [name, ...short].join(" ").split(" ");
  if (name === typed || short.includes(typed)) return 0;
  if (name.startsWith(typed)) return 1;
  if (typed.split(" ").every((part) => words.some((word) => word.startsWith(part)))) return 2;
  if (name.includes(typed)) return 3;
  return undefined;
}

/** The list of findings under the text box, grouped by anatomy. */
export class Typeahead {
  #matches = [];
  #current = 0;

  constructor(input, list, findings, onChoice) {
    Object.assign(this, { input, list, findings, onChoice });
    input.addEventListener("input", () => (input.value.trim() ? this.open() : this.close()));
    list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get isOpen() {
    return !this.list.hidden;
  }

  open() {
    const typed = this.input.value.toLowerCase().replace("?", "").trim();
    const ranked = this.findings
      .map((finding) => ({ finding, rank: closeness(finding, typed) }))
      .filter(({ rank }) => rank !== undefined)
      .sort((a, b) => a.rank - b.rank)
      .map(({ finding }) => finding);
    const groups = [...new Set(ranked.map(({ group }) => group))];
    this.#matches = groups.flatMap((group) => ranked.filter((each) => each.group === group));
    this.#current = 0;
    this.list.hidden = false;
    this.#draw();
  }

  close() {
    this.input.value = "";
    this.list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
  }

  move(step) {
    this.#current = Math.max(0, Math.min(this.#matches.length - 1, this.#current + step));
    this.#draw();
  }

  choose(finding = this.#matches[this.#current]) {
    if (!finding) return;
    const certainty = this.input.value.includes("?") ? "uncertain" : "present";
    this.close();
    this.onChoice(finding.key, certainty);
  }

  #draw() {
    const heading = (text) => Object.assign(element("li", "", text), { role: "presentation" });
    const rows = this.#matches.flatMap((finding, index) => {
      const row = element(
        "li",
        "",
        finding.name,
        " ",
        element("span", "muted small", finding.definition),
      );
      Object.assign(row, {
        id: `match-${index}`,
        role: "option",
        onclick: () => this.choose(finding),
      });
      row.ariaSelected = String(index === this.#current);
      const startsGroup = finding.group !== this.#matches[index - 1]?.group;
      return startsGroup ? [heading(finding.group || "Other"), row] : [row];
    });
    this.list.replaceChildren(
      ...(rows.length ? rows : [heading("No finding matches. Esc clears.")]),
    );
    this.input.ariaExpanded = "true";
    this.input.setAttribute("aria-activedescendant", `match-${this.#current}`);
    this.list.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  }
}
