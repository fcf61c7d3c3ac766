// One example in the grid: a tile for a picture, or a row in which nothing covers the words.

import { inlineDifferences, isLongText } from "./comparisons.js";
import { fill, h } from "./dom.js";
import { correctionNote, isFile, targetChip, turnMark } from "./fields.js";
import { loadMedia } from "./media.js";
/** @import { Card, GridData } from "./types.js" */

/** @param {Card} card */
export const noteOf = (card) => card.note || (card.other_notes[0]?.[1] ?? "");

/** @param {Card} card */
export const tileTitle = (card) => [card.id, ...card.targets.map(({ name, value }) => `${name}: ${value}`), correctionNote(card) ?? []].flat().join("\n");

/** @param {Card} card */
const longTexts = (card) => (card.both.length ? card.both : [{ name: null, comparison: card.comparison }]).filter(({ comparison }) => isLongText(comparison));

/** @param {Card} card */
const isCut = (card) => ([...card.inputs, ...card.outputs].some(({ is_cut }) => is_cut) || longTexts(card).length ? "" : null);

/**
 * @param {GridData} data
 * @param {Card} card
 */
export function tile(data, card, signal) {
  const frame = h(".frame");
  loadMedia(data, card, 256, signal, { brief: true }).then((media) => frame.append(media));
  return h(".tile", { role: "gridcell", title: tileTitle(card), "data-cut": isCut(card) }, frame, h(".marks"), h(".chip", {}, targetChip(card)));
}

/**
 * @param {GridData} data
 * @param {Card} card
 */
export function row(data, card, signal) {
  const found = (text) => highlighted(text, data.filter.search);
  const column = (name, ...text) => h(".column", { dir: "auto" }, name && h("span.name", {}, name), ...text);
  const texts = card.inputs.filter((field) => !isFile(field));
  const outputs = card.both.length ? card.both.flatMap(({ name, outputs }) => outputs.map(({ value }) => ({ name, value }))) : card.outputs;
  const isNamed = texts.length + outputs.length > 1;
  const isReference = ({ name }) => outputs.length > 0 && name === "reference";
  const inputs = texts.filter((field) => !isReference(field));
  // Several inputs share one column. The one with the words that were searched for comes first.
  inputs.sort((a, b) => Number(found(b.value).length > 1) - Number(found(a.value).length > 1));
  const frame = h(".frame");
  const hasPicture = texts.length < card.inputs.length;
  if (hasPicture) loadMedia(data, card, 256, signal, { brief: true }).then((media) => frame.append(media));
  const differences = longTexts(card).map(({ name, comparison }) => column(name, ...inlineDifferences(comparison)));
  const columns = [
    data.filter.by_notes && h(".column.note-text", { dir: "auto" }),
    inputs.length > 0 && column(null, ...inputs.flatMap(({ name, value }) => [isNamed && h("span.name", {}, name), ...found(value), " "])),
    [...outputs, ...(data.filter.by_notes ? [] : texts.filter(isReference))].map(({ name, value }) => column(name, ...found(data.filter.search ? value : ends(value || "(empty)", data.filter.by_notes ? 80 : 120)))),
    differences,
    !texts.length && !outputs.length && !differences.length && column(null, ...features(card)),
  ];
  const foot = h(".line-foot", {}, h("span.hint.id", {}, found(card.id)), h(".chip", {}, targetChip(card)), h(".marks"));
  return h(".tile.line", { role: "gridcell", "data-cut": isCut(card) }, hasPicture && frame, h(".columns", {}, columns.flat()), foot);
}

/** An answer mostly comes last, so a long output keeps both of its ends. */
const ends = (text, most) => (text.length <= most ? text : `${text.slice(0, most * 0.4)} … ${text.slice(-most * 0.6)}`);

/** @param {Card} card */
const features = (card) =>
  Object.entries(card.details).flatMap(([name, value]) => [h("span.feature", {}, h("span.name", {}, name), h(card.unusual[name] ? "b" : "span", { title: card.unusual[name] }, value)), " "]);

function highlighted(text, sought) {
  if (!sought) return [text];
  const pattern = new RegExp(`(${sought.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")})`, "iu");
  return text.split(pattern).map((part, i) => (i % 2 ? h("mark", {}, part) : part));
}

/**
 * Draw what people have said about a card. `names` has the categories' names, by id.
 * @param {Card} card
 */
export function mark(node, card, names) {
  const tags = card.tags.filter((id) => names.has(id)).map((id) => h("span", {}, names.get(id)));
  const [noteColumn, note] = [node.querySelector(".note-text"), noteOf(card)];
  if (noteColumn) fill(noteColumn, card.note, card.other_notes.map(([who, text]) => h("p", {}, h("span.name", {}, who), text)));
  fill(node.querySelector(".marks"),
    card.split && h("span", {}, `in ${card.split}`),
    turnMark(card),
    correctionNote(card) && h("span.corrected", {}, correctionNote(card)),
    tags,
    note && !noteColumn && h("span.noted", {}, `✎ ${note}`),
    card.reviewed && !tags.length && !noteColumn && h("span.reviewed", {}, "reviewed"));
}

/** Whether a tile or a row shows all of its example. */
export function showsAll(node) {
  return [...node.querySelectorAll(".column, .words:not(.missing)")].every((text) => text.scrollHeight <= text.clientHeight + 2 && !text.closest("[data-cut]"));
}
