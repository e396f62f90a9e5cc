/** What the model says of one question, for the reader. */
export function aidInWords({ score, threshold, scale }) {
  if (score === null) return "The model gave no answer for this case";
  const isPositive = score >= threshold;
  if (scale === "yes-no") return `Model: ${isPositive ? "present" : "absent"}`;
  const side = isPositive ? "above" : "below";
  if (scale === "probability") return `Model: ${Math.round(score * 100)}%, ${side} its threshold`;
  const short = (number) => Number(number.toPrecision(3));
  return `Model: ${short(score)}, ${side} its threshold of ${short(threshold)}`;
}
