// One renderer for each kind of field. It resolves to a node that can be painted at once.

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

/** By the kinds of mlstrat/media/fields.py. A short value looks like a text when it is an example's main input. */
export const RENDERERS = { picture, text, value: text };

const percent = (fraction) => `${Math.round(fraction * 100)}%`;

/**
 * A card's label and output, as rows of a list.
 * @param {Card} card
 */
export function targetRows(card) {
  return card.targets.flatMap(({ name, value, wrong, confidence }) => [
    h("dt", {}, name),
    h(wrong ? "dd.wrong" : "dd", { title: value }, value, confidence !== null && h("span.hint", {}, ` ${percent(confidence)}`)),
  ]);
}

/**
 * The same on one line. An output that is right needs no mention.
 * @param {Card} card
 */
export function targetChip(card) {
  return card.targets.flatMap(({ owner, value, wrong, confidence }) => [
    owner === "example" ? h("span", {}, value) : wrong && h("span.guess", {}, `→ ${value}`),
    confidence !== null && h("span.hint", {}, percent(confidence)),
  ]);
}

/**
 * The inputs that are not shown large, as text.
 * @param {Card} card
 */
export const otherInputs = (card) => card.inputs.slice(1).map(({ value }) => value).filter(Boolean);
