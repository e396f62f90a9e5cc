/** A step is one question on one case, unaided or aided. These are a sitting's, in order. */
export function stepsOf(setup) {
  if (setup.role === "adjudicator") {
    return setup.disputes.map(({ position, question }) => ({ position, question, aided: false }));
  }
  const steps = [];
  for (let offset = 0; offset < setup.cases; offset++) {
    const position = setup.first_position + offset;
    for (const aided of setup.aided ? [false, true] : [setup.concurrent]) {
      for (const question of setup.questions.keys()) steps.push({ position, question, aided });
    }
  }
  return steps;
}

export const idOf = ({ position, question, aided }) => `${position}/${question}/${aided}`;
