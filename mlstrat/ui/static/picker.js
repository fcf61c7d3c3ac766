// A type-ahead list. Resolves to the chosen option's value, or to undefined if it is dismissed.

import { answerOnce, fill, h, kbd, modal } from "./dom.js";
import { isComposing } from "./keys.js";
/** @import { Card } from "./types.js" */

const SHOWN = 9;

/** `options` are {text, hint, value}; `extra(typed)` gives more, which close the list. With `extraBeforeInner`
 * they come ahead of the options that have the typed text only somewhere inside. */
export function pick(parent, { title, placeholder, options, extra, dismiss = "cancel", typed = "", longest = null, extraBeforeInner = false }, chosen) {
  let [matches, at] = [[], 0];
  const list = h("ul.options", { role: "listbox" });
  const input = h("input", { placeholder, "aria-label": title, maxlength: longest, autocomplete: "off" });
  const foot = h("p.hint", {}, kbd("↑"), kbd("↓"), kbd("Enter"), " choose ", kbd("Esc"), ` ${dismiss}`);
  const dialog = modal(parent, ".picker", h(".sheet", {}, h("h2", {}, title), input, list, foot));
  const finish = answerOnce(dialog, (option) => chosen(option?.value));
  const draw = () => {
    const row = (option, i) =>
      h("li", { role: "option", "aria-selected": i === at, onclick: () => finish(option) },
        h("span", {}, option.text), option.hint && h("span.hint", {}, option.hint), option.detail && h("span.hint.explains", {}, option.detail));
    fill(list, matches.map(row));
  };
  const search = () => {
    const typed = input.value.trim().replace(/\s+/g, " ");
    const wanted = typed.toLowerCase();
    const rank = ({ text }) => (text.toLowerCase() === wanted ? 0 : text.toLowerCase().startsWith(wanted) ? 1 : 2);
    const found = options.filter(({ text }) => text.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
    const ahead = found.slice(0, SHOWN).filter((option) => !extraBeforeInner || rank(option) < 2);
    [matches, at] = [[...ahead, ...extra(typed), ...found.slice(ahead.length, SHOWN)], 0];
    if (matches[0]?.deliberate) at = -1;
    draw();
  };
  input.oninput = search;
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isComposing(event)) return;
    if (step && matches.length) at = (at + step + matches.length) % matches.length;
    else if (event.key === "Enter" && matches[at]) finish(matches[at]);
    else if (event.key === "Escape") finish();
    else if (event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    draw();
  };
  dialog.addEventListener("close", () => finish());
  input.value = typed;
  search();
  input.select();
}

/**
 * Pick one of `classes`, which are {id, name}, for a card. The value is {label}: an id, or null to exclude.
 * @param {Card} card
 */
export function pickClass(parent, classes, card, dismiss, chosen) {
  const names = new Map(classes.map(({ id, name }) => [id, name]));
  const ordered = [...new Set([...card.likely, ...names.keys()])].filter((id) => names.has(id));
  ordered.sort((a, b) => Number(a === card.label_id) - Number(b === card.label_id));
  const hint = (id) => (id === card.label_id ? "as it is now" : id === card.output_id && "predicted");
  const options = ordered.map((id) => ({ text: names.get(id), hint: hint(id), value: { label: id } }));
  // A typo leaves only this option, which Enter must not then take.
  const isGrade = card.outputs.length > 0;
  const extra = (typed) => [
    { text: isGrade ? "Exclude: it cannot be judged" : "Exclude: no class fits, or ambiguous", value: { label: null }, deliberate: !/^excl/i.test(typed) },
  ];
  pick(parent, { title: `The right ${isGrade ? "grade" : "label"} is…`, placeholder: isGrade ? "Type pass, fail or exclude" : "Type a class", options, extra, dismiss }, chosen);
}

/** Pick a category, or name a new one. The value is {id} or {name, about}. */
export function pickCategory(parent, categories, rules, chosen, typed = "") {
  const options = categories.map(({ id, name }) => ({ text: name, value: { id } }));
  const taken = (typed) => categories.some(({ name }) => name.toLowerCase() === typed.toLowerCase());
  const isColumn = (name) => rules.reservedNames.includes(name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ""));
  const extra = (typed) => {
    // The spreadsheet has columns of its own, such as "text" and "note".
    const name = isColumn(typed) ? `${typed} (cause)` : typed;
    if (!typed || taken(name)) return [];
    return [
      { text: `Add “${name}”`, hint: "about the model's output", detail: `Such as “${rules.aboutOutput}”: asked again if a later run errs differently`, value: { name, about: "output" } },
      { text: `Add “${name}”`, hint: "about the input", detail: `Such as “${rules.aboutInput}”: the answer holds for every later run`, value: { name, about: "input" } },
    ];
  };
  pick(parent, { title: "Find or add a category", placeholder: "Type a name", options, extra, typed, longest: rules.nameLength, extraBeforeInner: true }, chosen);
}
