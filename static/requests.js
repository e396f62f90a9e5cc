/** Whom this page was drawn for, or "". Someone else may have signed in since, in another tab. */
export const pageUser = document.body.dataset.user;
export const USER_HEADER = { "Readroom-User": pageUser };
export const SIGNED_OUT = "you are signed out";

/** The server understood and said no, so sending it again would not help. */
export class Refused extends Error {}

export async function post(url, body) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const response = await fetch(url, {
    method: "POST",
    headers: { ...USER_HEADER, "Content-Type": "application/json", "X-CSRFToken": token },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => {
    throw new Error("no connection");
  });
  if (response.redirected) throw new Error(SIGNED_OUT);
  if (response.status === 403) throw new Error("you are signed out, or no longer have access");
  if (response.status === 409) throw new Error("someone else is signed in on this browser");

  const answer = await response.json().catch(() => null);
  if (response.status === 400 && answer?.error) throw new Refused(answer.error);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // A proxy's own page can come with status 200, and is no receipt.
  if (!answer) throw new Error("the reply did not come from Readroom");
  return answer;
}

/** `crypto.randomUUID` is missing on plain HTTP, which some hospital networks use. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
