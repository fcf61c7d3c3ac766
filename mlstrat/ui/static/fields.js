// One renderer for each kind of field, and the places on a card where fields are shown small.

import { clip } from "./audio.js";
import { isLongText } from "./comparisons.js";
import { isDocument } from "./document.js";
import { className, h } from "./dom.js";
import { fetched, missing } from "./fetching.js";
/** @import { Card, ExampleData, Field } from "./types.js" */

/** @param {ExampleData} data */
export const pictureUrl = (data, id, side) =>
  `${data.api}/picture?${new URLSearchParams({ id, side, v: String(data.pictures) })}`;

/**
 * A server or a store that is down is waited for: that is no missing picture.
 * @param {Field} field
 * @param {{ data: ExampleData, id: string, side: number, signal: AbortSignal }} request
 */
async function picture(field, { data, id, side, signal }) {
  const url = pictureUrl(data, id, side);
  const decoded = async (src) => {
    const image = h("img.media", { src, alt: `Example ${id}`, draggable: "false" });
    await image.decode();
    image.classList.toggle("tiny", Math.max(image.naturalWidth, image.naturalHeight) <= 96);
    return image;
  };
  // From the answer in hand, so that a server that goes away just now cannot pass for a broken picture.
  const make = async (response) => {
    if (!response.ok) return missing("Image missing", await response.text());
    const copy = URL.createObjectURL(await response.blob());
    return decoded(copy).catch(() => missing("Image missing", "The browser cannot show this picture.")).finally(() => URL.revokeObjectURL(copy));
  };
  return decoded(url).catch(() => fetched(url, "picture", make, signal));
}

/** @param {Field} field */
async function text(field) {
  return h(".media.words", {}, h("p", { dir: "auto" }, field.value));
}

/** @param {Field} field */
const plain = (field) => field.value;

/**
 * By the kinds of mlstrat/media/fields.py. `large` shows an example's first input, and resolves to a node that can be
 * painted at once. `small` gives a node or a text for any other field, or nothing.
 * @type {Record<Field["kind"], { large: typeof clip, small(field: Field): Node | string | null }>}
 */
export const RENDERERS = {
  picture: { large: picture, small: () => null },
  audio: { large: clip, small: () => null },
  text: { large: text, small: plain },
  value: { large: text, small: plain },
};

/**
 * Whether the browser fetches it by the example's id.
 * @param {Field | undefined} field
 */
export const isFile = (field) => field?.kind === "picture" || field?.kind === "audio";

/** @param {Field} field */
const small = (field) => RENDERERS[field.kind].small(field);

const percent = (fraction) => `${Math.round(fraction * 100)}%`;

/**
 * A label that was corrected has two values. Each is marked, so that neither is taken for the other.
 * @param {Card} card
 */
function correction({ targets, corrected_to, corrected_from }) {
  const label = targets[0]?.name;
  if (!label) return null;
  return corrected_to !== null ? [`${label} now`, className(corrected_to)] : corrected_from !== null ? [`${label} was`, className(corrected_from)] : null;
}

/**
 * The label comes first. Where two runs are compared, each one's verdict follows under its name.
 * @param {Card} card
 */
function shownTargets({ targets, both }) {
  if (!both.length) return targets;
  const verdicts = both.flatMap(({ name, verdict }) => verdict.map((field) => ({ ...field, name })));
  return [...targets.filter(({ owner }) => owner === "example"), ...verdicts];
}

/**
 * A card's label and output, as rows of a list.
 * @param {Card} card
 */
export function targetRows(card) {
  return shownTargets(card).flatMap((field) => {
    const other = field === card.targets[0] && correction(card);
    const outdated = other && card.corrected_to !== null;
    return [
      h("dt", { title: field.name }, outdated ? `${field.name} was` : field.name),
      h(field.wrong ? "dd.wrong" : "dd", { title: field.value }, h(outdated ? "s" : "span", {}, small(field)), field.confidence !== null && h("span.hint", {}, percent(field.confidence))),
      ...(other ? [h("dt", {}, other[0]), h(outdated ? "dd" : "dd.small", { title: other[1] }, h("span", {}, other[1]))] : []),
    ];
  });
}

/**
 * The same on one line. An output that equals the label needs no mention, and a label that one of two runs gave needs
 * none either. An output can differ from its label and still be right. Of long texts, only the size of the difference fits.
 * @param {Card} card
 */
export function targetChip(card) {
  const label = (field) => h(card.corrected_to === null ? "span" : "s", {}, small(field));
  if (card.outputs.length && !card.both.length) return card.targets.map((field) => h(field.wrong ? "span.guess" : "span", {}, label(field)));
  const truth = card.targets.find(({ owner }) => owner === "example");
  const runs = card.both.length ? card.both : [{ name: card.run_name, verdict: card.targets.filter(({ owner }) => owner === "run"), comparison: card.comparison }];
  const isLong = runs.some(({ comparison }) => isLongText(comparison));
  const outputs = runs.flatMap(({ name, verdict, comparison }) => verdict.map((field) => ({ ...field, name, said: comparison?.said })));
  const hasLabel = truth && !isLong && !(card.both.length && outputs.some(({ value }) => value === truth.value));
  const shown = outputs.filter(({ wrong, value }) => card.both.length || isLong || wrong || value !== truth?.value);
  const output = (field, i) => [
    i > 0 && h("span.then", {}, "then"),
    h(field.wrong ? "span.guess" : "span.passes", { title: `${field.name}: ${field.value}` }, hasLabel && !i && "→ ", isLong ? field.said : small(field)),
  ];
  const confidence = card.both.length ? null : (outputs[0]?.confidence ?? null);
  return [hasLabel && label(truth), ...shown.flatMap(output), confidence !== null && h("span.hint", {}, percent(confidence))];
}

/**
 * What became of a corrected label, in a few words; or null.
 * @param {Card} card
 */
export const correctionNote = (card) => correction(card)?.join(": ") ?? null;

/**
 * A mark for a picture that is shown otherwise than it is stored; or null.
 * @param {Card} card
 */
export const turnMark = (card) =>
  card.exif_turn && h("span.turned", { title: "The file's EXIF tag asks for this. Most training code ignores the tag, so the model may have seen the picture as stored." }, `shown ${card.exif_turn} (EXIF)`);

/**
 * The inputs that are not shown large.
 * @param {Card} card
 */
export const otherInputs = (card) => (isDocument(card) ? [] : card.inputs.slice(1)).map(small).filter(Boolean);
