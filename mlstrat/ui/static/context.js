// What a card says about an example: its label and prediction, and what people have said that bears on the answer.

import { className, h } from "./dom.js";

export function verdictList(card, runInView) {
  const confidence = card.confidence !== null && h("span.hint", {}, ` ${Math.round(card.confidence * 100)}%`);
  return h("dl.verdict", {},
    h("dt", {}, "Label"), h("dd", { title: card.label }, className(card.label)),
    card.prediction !== null && [
      h("dt", {}, "Predicted"),
      h(card.prediction === card.label ? "dd" : "dd.wrong", { title: card.prediction }, card.prediction, confidence),
    ],
    runInView && [h("dt", {}, "By"), h("dd.small", { title: card.run_name }, card.run_name)]);
}

/** Why an example is asked about again, and who disagrees about it. */
export function remarks(card) {
  const found = [];
  if (card.earlier) {
    const { run, label, prediction, tags } = card.earlier;
    const mistake = prediction === null ? `labelled ${className(label)}` : `${className(label)} → ${prediction}`;
    const answer = tags.length ? `Tagged ${tags.join(", ")}.` : "Not tagged.";
    found.push(h("p.remark", {}, h("b", {}, run ? `Reviewed under ${run}` : "Reviewed before"), ` as ${mistake}. ${answer}`));
  }
  for (const category of new Set(card.opinions.map((opinion) => opinion.category))) {
    const sides = card.opinions.filter((opinion) => opinion.category === category);
    const said = sides.map(({ who, yes }) => `${who} says ${yes ? "yes" : "no"}`).join(", ");
    found.push(h("p.remark", {}, h("b", {}, `${category}: `), said));
  }
  return found;
}
