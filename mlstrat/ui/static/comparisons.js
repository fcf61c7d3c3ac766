// How an output differs from its label, drawn under the input. By the kinds of mlstrat/media/comparisons.py.

import { h } from "./dom.js";
/** @import { Card } from "./types.js" */

/** The reference above the output, word by word. What differs is marked by more than its colour. */
function aligned({ pairs, by_word }) {
  const pair = ([ours, theirs]) =>
    h(ours === theirs ? "span.pair" : "span.pair.differs", {}, h("span", {}, ours || (theirs && "·")), h("span", {}, theirs || "·"));
  const names = h("span.pair.names", {}, h("span", {}, "reference"), h("span", {}, "output"));
  return h(by_word ? ".aligned" : ".aligned.by-character", { dir: "auto" }, names, pairs.map(pair));
}

const SIGNS = { missed: "−", extra: "+", right: "✓", unknown: "?" };

function sets({ groups }) {
  const label = (sort) => ([name, score]) => h(`span.label.is-${sort}`, {}, `${SIGNS[sort]} ${name}`, score !== null && h("span.hint", {}, ` ${Math.round(score * 100)}%`));
  const listed = Object.entries(groups).map(([sort, labels]) => h(".group", {}, h("span.hint", {}, sort), labels.map(label(sort))));
  return h(".sets", {}, listed.length ? listed : h("span.hint", {}, "No labels, and none predicted"));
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

/** @type {Record<string, (comparison: any) => HTMLElement>} */
const RENDERERS = { aligned, sets, miss };

/**
 * One for the card's run, or one for each of two that are compared.
 * @param {Card} card
 */
export function comparisons({ comparison, both }) {
  const all = both.length ? both : [{ name: "", comparison }];
  return all.filter((each) => each.comparison).map(({ name, comparison }) =>
    h(".comparison", {}, (name || comparison.said) && h("p.hint", {}, name && h("b", {}, `${name} `), comparison.said), RENDERERS[comparison.kind](comparison)));
}
