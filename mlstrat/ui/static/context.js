// What a card says beside the input: the label and the output, and what people have said that bears on the answer.

import { className, h } from "./dom.js";
import { targetRows } from "./fields.js";
/** @import { Card } from "./types.js" */

/** @param {Card} card */
export function verdictList(card, namesRun = false) {
  const run = namesRun ? [h("dt", {}, "By"), h("dd.small", { title: card.run_name }, card.run_name)] : [];
  return h("dl.verdict", {}, targetRows(card), run);
}

/**
 * Why the queue asks about an example again.
 * @param {Card} card
 */
export function askedAgain({ earlier }) {
  if (!earlier) return null;
  if (earlier.reason === "picture found") return h("p.remark", {}, "This picture was missing when it was reviewed.");
  const answer = earlier.tags.length ? `Tagged ${earlier.tags.join(", ")}.` : "Not tagged.";
  if (earlier.reason === "input") return h("p.remark", {}, h("b", {}, "Reviewed before an import replaced its input."), ` ${answer}`);
  const label = className(earlier.label);
  const mistake = earlier.prediction === null ? `labelled ${label}` : `${label} → ${earlier.prediction}`;
  return h("p.remark", {}, h("b", {}, earlier.run ? `Reviewed under “${earlier.run}”` : "Reviewed before"), ` as ${mistake}. ${answer}`);
}

/**
 * Who says what about a category on which people disagree; "" if they do not.
 * @param {Card | null} card
 */
export function dispute(card, category) {
  const sides = card?.opinions.filter((opinion) => opinion.category === category) ?? [];
  return sides.map(({ who, yes }) => `${who} says ${yes ? "yes" : "no"}`).join(", ");
}
