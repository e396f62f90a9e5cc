// A comment goes to the server with an answer. Until then it is a draft in the browser's storage.

import { pageUser } from "../requests.js";
import * as storage from "../storage.js";

const nameOf = (stepId) => `readroom-draft:${pageUser}:${location.pathname}:${stepId}`;

/** `saved` is the comment that the step's answer has now. */
export function keepDraft(stepId, text, saved) {
  if (text === saved) dropDraft(stepId);
  else storage.write(nameOf(stepId), { text, saved });
}

export function dropDraft(stepId) {
  storage.remove(nameOf(stepId));
}

/** The step's draft, or else `saved`. */
export function commentFor(stepId, saved) {
  const draft = storage.read(nameOf(stepId));
  if (!draft) return saved;
  if (draft.saved === saved || !saved) return draft.text;
  // The comment was changed on another computer meanwhile, so both are kept.
  return saved.includes(draft.text) ? saved : `${saved} / ${draft.text}`;
}
