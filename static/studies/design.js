// The design form shows only the fields that matter to the choices made so far.

const form = document.querySelector("#design");
const { elements } = form;

/** `data-when="scale a b"` needs one of those values, and `data-unless` another; none is "". */
function applies({ when, unless }) {
  const [name, ...values] = (when ?? unless).split(" ");
  const value = elements[name]?.value ?? "";
  return (values.length ? values.includes(value) : value === "") === (when !== undefined);
}

function update() {
  for (const part of form.querySelectorAll("[data-when], [data-unless]")) {
    part.hidden = !applies(part.dataset);
  }
  for (const field of form.querySelectorAll(".field :is(input, select)")) {
    field.disabled = field.closest("[hidden]") !== null;
  }
  const asked = new FormData(form).getAll("findings");
  for (const option of elements.primary_finding.options) {
    option.hidden = option.value !== "" && !asked.includes(option.value);
    if (option.hidden) option.selected = false;
  }
}

/** What suited the earlier design must not stay on unnoticed. */
function chooseUsualEndpoint() {
  const answersTwice = ["sequential", "crossover"].includes(elements.design.value);
  elements.primary_endpoint.value = answersTwice ? "auc" : "agreement";
  elements.primary_comparison.value = answersTwice ? "aid" : "model";
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "design") chooseUsualEndpoint();
  update();
});
update();
