// A form whose sending was stopped gives no sign of it, so after this long it may be sent again.
const LONGEST_BLOCK_MS = 30_000;

const sentAt = new Map(); // by form

function onSubmit(event) {
  const form = event.target;
  if (sentAt.has(form) && performance.now() - sentAt.get(form) < LONGEST_BLOCK_MS) {
    event.preventDefault();
  } else if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  } else if (form.matches("[method=post]") && !event.defaultPrevented) {
    sentAt.set(form, performance.now());
    // Not disabled, since a disabled button's name would be left out of what is sent.
    form.classList.add("sending");
    setTimeout(() => form.classList.remove("sending"), LONGEST_BLOCK_MS);
  }
}

export function watchForms() {
  document.addEventListener("submit", onSubmit);
  document.addEventListener("change", ({ target }) => {
    if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
  });
  // Back may bring a page back as it was left.
  addEventListener("pageshow", () => {
    for (const form of sentAt.keys()) form.classList.remove("sending");
    sentAt.clear();
  });
}
