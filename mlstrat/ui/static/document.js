// An example made of texts, laid out for reading: its inputs, then the outputs beside the reference.
// The server sends each as a tree of text and a few plain tags (mlstrat/media/rich_text.py), never as HTML.

import { button, counted, h, kbd } from "./dom.js";
import { post } from "./outbox.js";
/** @import { Card, ExampleData, Passage, TreeNode } from "./types.js" */

const FOLDS_FROM = { characters: 1100, lines: 12 };
const LONG_FROM = 2500; // characters in all
const RAW_KEY = "mlstrat:raw-text";

/** Whether a card needs more than its first input, shown large. */
export function isDocument({ inputs, outputs }) {
  return outputs.length > 0 || (inputs[0]?.kind === "text" && (inputs.length > 1 || inputs[0].is_cut));
}

/**
 * Resolves to the node. A server that is down is waited for.
 * @param {ExampleData} data
 * @param {Card} card
 * @param {Promise<HTMLElement> | undefined} picture
 */
export async function loadDocument(data, card, picture, signal) {
  const runs = card.both.length ? card.both.map(({ run }) => run) : card.outputs.length ? [card.run] : [];
  const blind = card.outputs.length > 0 && !card.targets.length;
  while (!signal.aborted) {
    try {
      const passages = await post(`${data.api}/passages`, { id: card.id, runs, blind });
      return layOut(passages, card, await picture);
    } catch (error) {
      if (error.status === 400 || error.status === 500) return h(".media.words", {}, h("p", { role: "alert" }, error.message));
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
  }
  return h("div");
}

/**
 * @param {Passage[]} passages
 * @param {Card} card
 */
function layOut(passages, card, picture) {
  const at = (...places) => passages.filter(({ place }) => places.includes(place));
  const [inputs, compared] = [at("input"), at("output", "reference")];
  const mayFold = inputs.length + compared.length > 1;
  const node = h(".media.words.document", {},
    picture && h(".figure", {}, picture),
    inputs.map((passage) => section(passage, card, mayFold && isLong(passage.raw))),
    compared.length > 0 && h(".compared", {}, compared.map((passage) => section(passage, card, false))),
    at("remark").map((passage) => section(passage, card, false)));
  node.classList.toggle("long", passages.reduce((sum, { raw }) => sum + raw.length, 0) > LONG_FROM);
  if (compared.length) node.prepend(button(".action.quiet.raw-switch", () => toggleRaw(node), {}, kbd("R"), h("span.to-raw", {}, "Raw text"), h("span.raw", {}, "Formatted")));
  return node;
}

const isLong = (text) => text.length > FOLDS_FROM.characters || text.split("\n").length > FOLDS_FROM.lines;

/**
 * @param {Passage} passage
 * @param {Card} card
 */
function section({ name, place, raw, tree, run, is_chat, remark }, card, folds) {
  const isAsked = place === "output" && card.both.length > 0 && run === card.run;
  const body = raw ? [h(".formatted", { dir: "auto" }, tree.map(element)), h("pre.raw", { dir: "auto" }, raw)] : h("p.hint", {}, "(empty)");
  const words = folds && counted(raw.split(/\s+/).length, "word");
  const unfold = folds && button(".action.quiet.unfold", () => node.classList.toggle("folded"), { repeats: true }, kbd("E"), h("span.more", {}, `Show all ${words}`), h("span.less", {}, "Fold"));
  const node = h(`section.passage.is-${place}`, {}, h("h3", {}, name, isAsked && h("span.asked", {}, "your tags are about this one"), remark && h("span.asked", {}, remark), unfold), h(".body", {}, body));
  node.classList.toggle("folded", folds);
  node.classList.toggle("is-asked", isAsked);
  node.classList.toggle("chat", is_chat);
  return node;
}

/** @param {TreeNode} node */
function element(node) {
  return typeof node === "string" ? node : h(node[0], {}, node[1].map(element));
}

/** Raw text stays on for the examples that follow. */
export function applyRaw(node) {
  node.classList.toggle("shows-raw", sessionStorage.getItem(RAW_KEY) === "1");
}

function toggleRaw(node) {
  sessionStorage.setItem(RAW_KEY, node.classList.toggle("shows-raw") ? "1" : "");
}

/** Acts on a key that is meant for the document on show, and says whether it was one. */
export function documentKey(node, key) {
  if (key === "r") toggleRaw(node);
  else if (key === "e") {
    const foldable = [...node.querySelectorAll(".passage:has(.unfold)")];
    const folding = !foldable.some((passage) => passage.classList.contains("folded"));
    for (const passage of foldable) passage.classList.toggle("folded", folding);
  } else return false;
  return true;
}
