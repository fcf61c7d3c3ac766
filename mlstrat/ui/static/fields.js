// One renderer for each kind of field, and the places on a card where fields are shown small.

import { h } from "./dom.js";
/** @import { Card, ExampleData, Field } from "./types.js" */

/** @param {ExampleData} data */
export const pictureUrl = (data, id, side) =>
  `${data.api}/picture?${new URLSearchParams({ id, side, v: String(data.pictures) })}`;

/**
 * A server that is down is waited for: that is no missing picture.
 * @param {Field} field
 * @param {{ data: ExampleData, id: string, side: number, signal: AbortSignal }} request
 */
async function picture(field, { data, id, side, signal }) {
  const url = pictureUrl(data, id, side);
  while (!signal.aborted) {
    const image = h("img.media", { src: url, alt: `Example ${id}`, draggable: "false" });
    try {
      await image.decode();
      image.classList.toggle("tiny", Math.max(image.naturalWidth, image.naturalHeight) <= 96);
      return image;
    } catch {
      const response = await fetch(url).catch(() => null);
      if (response?.status === 404 || response?.ok) {
        const why = response.ok ? "The browser cannot show this picture." : await response.text();
        return h(".media.words.missing", { title: why }, h("strong", {}, "Image missing"), h("p", {}, why));
      }
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
  }
  return h("div");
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
 * @type {Record<Field["kind"], { large: typeof picture, small(field: Field): Node | string | null }>}
 */
export const RENDERERS = {
  picture: { large: picture, small: () => null },
  text: { large: text, small: plain },
  value: { large: text, small: plain },
};

/** @param {Field} field */
const small = (field) => RENDERERS[field.kind].small(field);

const percent = (fraction) => `${Math.round(fraction * 100)}%`;

/**
 * A label that was corrected has two values. Each is marked, so that neither is taken for the other.
 * @param {Card} card
 */
const correction = (card) => (card.corrected_to !== null ? ["Label now", card.corrected_to] : card.corrected_from !== null ? ["Label was", card.corrected_from] : null);

/**
 * A card's label and output, as rows of a list.
 * @param {Card} card
 */
export function targetRows(card) {
  return card.targets.flatMap((field) => {
    const other = field.owner === "example" && correction(card);
    const outdated = other && card.corrected_to !== null;
    return [
      h("dt", {}, outdated ? "Label was" : field.name),
      h(field.wrong ? "dd.wrong" : "dd", { title: field.value }, h(outdated ? "s" : "span", {}, small(field)), field.confidence !== null && h("span.hint", {}, percent(field.confidence))),
      ...(other ? [h("dt", {}, other[0]), h(outdated ? "dd" : "dd.small", { title: other[1] }, h("span", {}, other[1]))] : []),
    ];
  });
}

/**
 * The same on one line. An output that is right needs no mention.
 * @param {Card} card
 */
export function targetChip(card) {
  const label = (field) => h(card.corrected_to === null ? "span" : "s", {}, small(field));
  return card.targets.flatMap((field) => [
    field.owner === "example" ? label(field) : field.wrong && h("span.guess", {}, "→ ", small(field)),
    field.confidence !== null && h("span.hint", {}, percent(field.confidence)),
  ]);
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
export const otherInputs = (card) => card.inputs.slice(1).map(small).filter(Boolean);
