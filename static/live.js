// A page that polls with htmx must not go on saying "running" when its polls fail.

import { byId } from "./dom.js";
import { USER_HEADER } from "./requests.js";

const failures = new Map(); // by polling element

function isSignInPage({ responseURL }) {
  return responseURL && new URL(responseURL).pathname === document.body.dataset.signIn;
}

function causeOf(request) {
  if (isSignInPage(request)) return "You are signed out. Sign in again in another tab.";
  if (request.status === 0) return "Readroom cannot be reached. Trying again…";
  if (request.status === 409) return "Someone else is signed in on this browser.";
  if (request.status === 403) return "You no longer have access to it.";
  if (request.status === 404) return "What it shows no longer exists.";
  if (request.status >= 400) return `Readroom answered with error ${request.status}. Trying again…`;
  return "";
}

function draw() {
  for (const poller of failures.keys()) {
    if (!poller.isConnected) failures.delete(poller);
  }
  const [cause] = failures.values();
  const message = cause ? `This page is out of date. ${cause}` : "";
  if (byId("out-of-date").textContent !== message) byId("out-of-date").textContent = message;
  byId("out-of-date").hidden = !cause;
  document.body.classList.toggle("out-of-date", Boolean(cause));
  for (const pill of document.querySelectorAll(".pill:is(.running, .queued)")) {
    pill.dataset.state ??= pill.textContent;
    pill.textContent = cause ? "state unknown" : pill.dataset.state;
  }
}

export function watchPolling() {
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    Object.assign(detail.headers, USER_HEADER);
  });
  // The sign-in page would take the place of what is polled, and so end the polling.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (isSignInPage(detail.xhr)) detail.shouldSwap = false;
  });
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    const poller = detail.requestConfig.elt;
    const cause = causeOf(detail.xhr);
    if (cause) failures.set(poller, cause);
    else failures.delete(poller);
    draw();
  });
}
