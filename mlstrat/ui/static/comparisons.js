// How an output differs from its label, drawn under the input. By the kinds of mlstrat/media/comparisons.py.

import { button, className, counted, h } from "./dom.js";
/** @import { Card, Comparison } from "./types.js" */

const CONTEXT = 3; // equal words that are kept on either side of a difference
const FOLDS_FROM = 16; // words
const FITS_A_LINE = 40; // characters

/**
 * The pairs in stretches, of which those that are equal and far from any difference are `folded`.
 * @param {Comparison} comparison
 */
function stretches({ pairs, by_word }) {
  const differs = ([ours, theirs]) => ours !== theirs;
  if (!by_word || pairs.length < FOLDS_FROM || !pairs.some(differs)) return [{ folded: false, pairs }];
  const found = [];
  pairs.forEach((pair, i) => {
    const isFar = !pairs.slice(Math.max(0, i - CONTEXT), i + CONTEXT + 1).some(differs);
    if (found.at(-1)?.isFar !== isFar) found.push({ isFar, pairs: [] });
    found.at(-1).pairs.push(pair);
  });
  return found.map(({ isFar, pairs }) => ({ folded: isFar && pairs.length > CONTEXT, pairs }));
}

const WORDS = { above: "reference", below: "output", missed: "missed", extra: "extra", right: "right", unknown: "unknown", neither: "No labels, and none predicted" };
const WORDS_OF_A_CHANGE = { above: "old", below: "new", missed: "removed", extra: "added", right: "kept", unknown: "unknown", neither: "No labels" };

/** The reference above the output, word by word. What differs is marked by more than its colour. */
function aligned(comparison, words) {
  const pair = ([ours, theirs]) =>
    h(ours === theirs ? "span.pair" : "span.pair.differs", {}, h("span", {}, ours || (theirs && "·")), h("span", {}, theirs || "·"));
  const fold = (pairs) => {
    const node = button(".fold", () => node.replaceWith(...pairs.map(pair)), { title: "Show them" }, `… ${counted(pairs.length, "equal word")} …`);
    return node;
  };
  const names = h("span.pair.names", {}, h("span", {}, words.above), h("span", {}, words.below));
  const parts = stretches(comparison).flatMap(({ folded, pairs }) => (folded ? [fold(pairs)] : pairs.map(pair)));
  return h(comparison.by_word ? ".aligned" : ".aligned.by-character", { dir: "auto" }, names, parts);
}

/**
 * Whether two texts are too long to show their difference by standing side by side in a row of the grid.
 * @param {Comparison | null} comparison
 */
export const isLongText = (comparison) =>
  comparison?.kind === "aligned" && comparison.by_word && comparison.pairs.map(([ours, theirs]) => ours || theirs).join(" ").length > FITS_A_LINE;

/**
 * The same as running text: what the output lacks is struck out, and what it has instead is underlined.
 * @param {Comparison} comparison
 */
export function inlineDifferences(comparison) {
  const word = ([ours, theirs]) => (ours === theirs ? [ours] : [ours && h("del", {}, ours), theirs && h("ins", {}, theirs)]);
  return stretches(comparison).flatMap(({ folded, pairs }) => (folded ? ["…"] : pairs.flatMap(word))).filter(Boolean).flatMap((part) => [part, " "]);
}

const SIGNS = { missed: "−", extra: "+", right: "✓", unknown: "?" };

function sets({ groups }, words) {
  const label = (sort) => ([name, score]) => h(`span.label.is-${sort}`, {}, `${SIGNS[sort]} ${name}`, score !== null && h("span.hint", {}, ` ${Math.round(score * 100)}%`));
  const listed = Object.entries(groups).map(([sort, labels]) => h(".group", {}, h("span.hint", {}, words[sort]), labels.map(label(sort))));
  return h(".sets", {}, listed.length ? listed : h("span.hint", {}, words.neither));
}

function miss({ counts, at, ends }) {
  const most = Math.sqrt(Math.max(...counts));
  const bars = counts.map((count, i) => {
    const bar = h(i === at ? "span.here" : "span");
    bar.style.height = `${(100 * Math.sqrt(count)) / most}%`;
    return bar;
  });
  return h(".misses", { role: "img", "aria-label": "All misses of this run" }, h(".bars", {}, bars), h(".ends.hint", {}, [`${ends[0]}, too low`, "0", `${ends[1]}, too high`].map((text) => h("span", {}, text))));
}

/** @type {Record<string, (comparison: any, words: typeof WORDS) => HTMLElement>} */
const RENDERERS = { aligned, sets, miss };

/** @param {Comparison} comparison */
function box(name, comparison, words) {
  const caption = (name || comparison.said) && h("p.hint", {}, name && h("b", {}, name), name && comparison.said && " · ", comparison.said);
  return h(".comparison", {}, caption, RENDERERS[comparison.kind](comparison, words));
}

/**
 * One for the card's run, or one for each of two that are compared.
 * @param {Card} card
 */
export function comparisons({ comparison, both, targets }) {
  const all = both.length ? both : [{ name: "", comparison, verdict: targets }];
  return all.filter((each) => each.comparison).map(({ name, comparison, verdict }) => {
    const node = box(name, comparison, WORDS);
    node.classList.toggle("is-right", !verdict.some(({ wrong }) => wrong));
    return node;
  });
}

/**
 * For a card that has no output: what each proposal changes, or else a label that is too long for the panel.
 * @param {Card} card
 */
export function labelInFull({ proposals, targets, label }) {
  const distinct = [...new Map(proposals.map((proposal) => [proposal.new_name, proposal.change])).values()];
  const changes = distinct.flatMap((change, i) => (change ? [box(distinct.length > 1 ? `Proposal ${i + 1}` : "The change", change, WORDS_OF_A_CHANGE)] : []));
  if (changes.length || className(label).length <= FITS_A_LINE / 2) return changes;
  return [h(".comparison", {}, h("p.hint", {}, targets[0].name), h("p.whole", { dir: "auto" }, label))];
}
