import { byId, element } from "../dom.js";

export const ATTRIBUTE_KEYS = { side: "7", size: "8", change: "9" };
export const NEXT_FINDING_KEY = "0";

function button(key, text, onClick) {
  const node = element("button", "quiet", text);
  if (key) node.prepend(element("kbd", "", key), " ");
  // The focus stays in the text box, so that Enter still accepts.
  node.onmousedown = (event) => event.preventDefault();
  node.onclick = onClick;
  return node;
}

/** The side, size and change of a card's findings: what was suggested, and the tagger's edits. */
export class Attributes {
  /** By finding, only what the tagger changed. An empty value takes a suggestion away. */
  edits = {};
  #findings = [];
  #current = "";

  constructor(choices, suggested, names) {
    this.choices = choices;
    this.suggested = suggested;
    this.names = names;
  }

  /** The keys work on a newly added finding, and otherwise on the first. */
  setFindings(findings, added = "") {
    this.#findings = findings;
    for (const finding of Object.keys(this.edits)) {
      if (!findings.includes(finding)) delete this.edits[finding];
    }
    if (findings.includes(added)) this.#current = added;
    else if (!findings.includes(this.#current)) this.#current = findings[0] ?? "";
  }

  nextFinding() {
    const place = this.#findings.indexOf(this.#current) + 1;
    this.#current = this.#findings[place] ?? this.#findings[0] ?? "";
    this.draw();
  }

  /** Steps through the choices, and then to "not said". */
  cycle(attribute, finding = this.#current) {
    if (!finding) return;
    const choices = this.choices[attribute];
    const value = choices[choices.indexOf(this.#valueOf(finding, attribute)) + 1] ?? "";
    const edits = { ...this.edits[finding], [attribute]: value };
    if (value === this.#suggestion(finding, attribute)) delete edits[attribute];
    if (Object.keys(edits).length) this.edits[finding] = edits;
    else delete this.edits[finding];
    this.#current = finding;
    this.draw();
  }

  /** In words, such as "side left". */
  describeEdits(finding) {
    const edits = Object.entries(this.edits[finding] ?? {});
    return edits.map(([attribute, value]) => `${attribute} ${value || "not said"}`).join(", ");
  }

  draw() {
    byId("attributes").replaceChildren(...this.#findings.map((finding) => this.#row(finding)));
  }

  #suggestion(finding, attribute) {
    // The entry without a finding is what the sentence says as a whole.
    return (this.suggested[finding] ?? this.suggested[""])?.[attribute] ?? "";
  }

  #valueOf(finding, attribute) {
    return this.edits[finding]?.[attribute] ?? this.#suggestion(finding, attribute);
  }

  #row(finding) {
    const isCurrent = finding === this.#current;
    const row = element("li", "row", element("span", "muted", this.names[finding] ?? finding));
    for (const [attribute, key] of Object.entries(ATTRIBUTE_KEYS)) {
      const value = this.#valueOf(finding, attribute);
      const text = `${attribute}: ${value || "not said"}`;
      const choice = button(isCurrent ? key : "", text, () => this.cycle(attribute, finding));
      choice.classList.toggle("said", value !== "");
      row.append(choice);
    }
    if (isCurrent && this.#findings.length > 1) {
      row.append(button(NEXT_FINDING_KEY, "next finding", () => this.nextFinding()));
    }
    return row;
  }
}
