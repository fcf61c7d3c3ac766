// What a card says beside the input: the label and the output, and what people have said that bears on the answer.

import { className, h } from "./dom.js";
import { targetRows } from "./fields.js";
/** @import { Card } from "./types.js" */

/** @param {Card} card */
export function verdictList(card) {
  return h("dl.verdict", {}, targetRows(card));
}

const brief = (text) => (text.length > 60 ? `${text.slice(0, 60)}…` : text);

/**
 * Why the queue asks about an example again.
 * @param {Card} card
 */
export function askedAgain({ earlier, inputs, outputs }) {
  if (!earlier) return null;
  if (earlier.reason === "picture found") return h("p.remark", {}, `This ${inputs[0]?.kind === "audio" ? "clip" : "picture"} was missing when it was reviewed.`);
  const answer = earlier.tags.length ? `Tagged ${earlier.tags.join(", ")}.` : "Not tagged.";
  if (earlier.reason === "input") return h("p.remark", {}, h("b", {}, "Reviewed before an import replaced its input."), ` ${answer}`);
  const label = className(earlier.label);
  const mistake = earlier.prediction === null ? `labelled ${label}` : `${brief(label)} → ${brief(className(earlier.prediction))}`;
  const when = h("b", {}, earlier.run ? `Reviewed under “${earlier.run}”` : "Reviewed before");
  if (!outputs.length) return h("p.remark", {}, when, ` as ${mistake}. ${answer}`);
  const isSame = earlier.prediction === outputs[0].value;
  return h("p.remark", {}, when, isSame ? `, with the grade ${label}. ${answer}` : `, with another output. ${answer}`, !isSame && h("q", { title: earlier.prediction }, earlier.prediction));
}

/**
 * Who says what about a category on which people disagree; "" if they do not.
 * @param {Card | null} card
 */
export function dispute(card, category) {
  const sides = card?.opinions.filter((opinion) => opinion.category === category) ?? [];
  return sides.map(({ who, yes }) => `${who} says ${yes ? "yes" : "no"}`).join(", ");
}
