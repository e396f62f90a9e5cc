import { byId, counted, element } from "../dom.js";
import { Attributes } from "./attributes.js";

const marked = (pieces) =>
  pieces.map(([text, mark]) => (mark ? element("mark", mark, text) : text));

const sourceRow = ({ name, says, pieces }) =>
  element("p", "small", `${name}: `, element("strong", "", says), " · ", ...marked(pieces));

/** The sentence on screen, with what the tagger has changed so far. */
export class Card {
  struck = new Set();
  cursor = -1;
  edited = false;

  constructor(data, names, attributeChoices) {
    this.data = data;
    this.names = names;
    this.kind = data.proposal?.kind ?? "";
    this.findings = { ...data.proposal?.findings };
    this.attributes = new Attributes(attributeChoices, data.attributes, names);
    this.attributes.setFindings(Object.keys(this.findings));
  }

  get everySentence() {
    return [this.data.id, ...this.data.family.map(({ id }) => id)];
  }

  get sentences() {
    return this.everySentence.filter((id) => !this.struck.has(id));
  }

  get text() {
    return this.data.pieces.map(([text]) => text).join("");
  }

  /** Without a certainty, the finding is removed. */
  setFinding(key, certainty) {
    delete this.findings[key];
    if (certainty) this.findings[key] = certainty;
    this.kind = Object.keys(this.findings).length ? "positive" : "";
    this.attributes.setFindings(Object.keys(this.findings), key);
    this.edited = true;
    this.draw();
  }

  moveCursor(step) {
    this.cursor = Math.max(-1, Math.min(this.data.family.length - 1, this.cursor + step));
    this.draw();
  }

  strike(index = this.cursor) {
    const member = this.data.family[index];
    if (!member) return;
    if (this.struck.has(member.id)) this.struck.delete(member.id);
    else this.struck.add(member.id);
    this.draw();
  }

  nameOf(key, certainty) {
    return (this.names[key] ?? key) + (certainty === "uncertain" ? "?" : "");
  }

  draw() {
    const { data } = this;
    const facts = [`In ${counted(data.reports, "report")}`];
    if (data.family.length) {
      facts.push(`${data.family.length} alike, tagged with it unless struck out`);
    }
    byId("count").textContent = [...facts, ...data.opinions].join(" · ");
    byId("sentence").replaceChildren(...marked(data.pieces));
    byId("family").replaceChildren(
      ...data.family.map((member, index) => this.#memberRow(member, index)),
    );
    byId("proposer").textContent = this.#proposer();
    byId("chips").replaceChildren(...this.#chips());
    byId("sources").replaceChildren(...data.sources.map(sourceRow));
    this.attributes.draw();
    byId("contexts").replaceChildren(
      ...data.contexts.map((pieces) => element("p", "card", ...marked(pieces))),
    );
  }

  #proposer() {
    if (!this.kind) return "No suggestion: type a finding, or press 1, 2 or 3";
    return this.edited ? "Your tag" : this.data.proposer;
  }

  #chips() {
    const findings = Object.entries(this.findings);
    if (this.kind && !findings.length) return [element("span", `pill ${this.kind}`, this.kind)];
    return findings.map(([key, certainty]) => {
      const chip = element("button", "pill positive", this.nameOf(key, certainty));
      chip.onmousedown = (event) => event.preventDefault();
      chip.onclick = () => this.setFinding(key, certainty === "present" ? "uncertain" : null);
      return chip;
    });
  }

  #memberRow(member, index) {
    const count = element("span", "muted small nowrap", counted(member.reports, "report"));
    const row = element("li", "", element("span", "", ...marked(member.pieces)), count);
    row.classList.toggle("current", index === this.cursor);
    row.classList.toggle("struck", this.struck.has(member.id));
    row.onclick = () => this.strike(index);
    return row;
  }
}
