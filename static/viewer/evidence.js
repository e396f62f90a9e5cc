// What the reference panel and its adjudicator have beside the images.

import { byId, element } from "../dom.js";
import { USER_HEADER } from "../requests.js";

export function clearReport() {
  byId("report").textContent = "Loading the report…";
}

export async function loadReport(position) {
  const response = await fetch(`${position}/report/`, { headers: USER_HEADER });
  if (response.redirected) throw new Error("you are signed out");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return (await response.json()).report ?? "This exam has no report.";
}

export function showPanelAnswers(answers) {
  const lines = answers.map(({ answer, rating, comment }) => {
    const line = element("li", "", element("strong", "", answer));
    if (rating) line.append(`, ${rating} on the scale of 1 to 6`);
    if (comment) line.append(`: “${comment}”`);
    return line;
  });
  byId("panel-answers").replaceChildren(...lines);
}
