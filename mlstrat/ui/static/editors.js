// Asking for the right label, whatever the task: a class to pick, or a set, a text or a number to edit.

import { clipKey } from "./audio.js";
import { action, answerOnce, button, className, fill, h, kbd, modal, number } from "./dom.js";
import { isComposing } from "./keys.js";
import { pickClass } from "./picker.js";
/** @import { Card, TaggerData } from "./types.js" */

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i;
const [BETWEEN, UNKNOWN, EMPTY] = ["; ", " (?)", "(none)"]; // as in mlstrat/tasks/multilabel/sets.py
const FEW = 9; // labels that keep their order, and so their digits, from card to card
const LISTED = 200;

/** Each gives its node, and `value()`: the label as text, or undefined while it is none. */
const EDITORS = {
  text(label) {
    const node = h("textarea", { "aria-label": "Label", dir: "auto" }, label);
    return { node, value: () => node.value.trim(), title: "The right text is…", hint: "" };
  },
  number(label) {
    const node = h("input", { "aria-label": "Label", value: label, inputmode: "decimal", autocomplete: "off" });
    const value = () => (NUMBER.test(node.value.trim()) ? node.value.trim() : undefined);
    return { node, value, title: "The right number is…", hint: "A plain number, with a point for decimals" };
  },
  set(label, choices) {
    const given = label === EMPTY ? [] : label.split(BETWEEN);
    const ticked = new Set(given.filter((name) => !name.endsWith(UNKNOWN)));
    const unknown = new Set(given.filter((name) => name.endsWith(UNKNOWN)).map((name) => name.slice(0, -UNKNOWN.length)));
    const input = h("input", { "aria-label": "Find a label", placeholder: "Find a label", autocomplete: "off" });
    const list = h(".categories");
    const summary = h("p.hint.ticked");
    const inOrder = choices.length > FEW ? [...new Set([...ticked, ...unknown, ...choices])] : choices;
    const hasDigitKeys = !choices.some((name) => /^\d/.test(name));
    const digitsTick = () => hasDigitKeys && !input.value;
    let shown = [];
    const draw = () => {
      const wanted = input.value.trim().toLowerCase();
      const rank = (name) => (name.toLowerCase() === wanted ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2);
      const found = inOrder.filter((name) => name.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
      shown = found.slice(0, LISTED);
      const key = (i) => (wanted && !i ? kbd("Enter") : digitsTick() && i < 9 ? kbd(String(i + 1)) : h("span.nokey"));
      const row = (name, i) =>
        button(".category", () => (toggle(name), input.focus()), { repeats: true, "aria-pressed": ticked.has(name) },
          key(i), h("span.name", {}, name), unknown.has(name) && h("span.hint", {}, "unknown"));
      fill(list, shown.map(row),
        found.length > LISTED && h("p.hint", {}, `${number(found.length - LISTED)} more. Type to find them.`),
        !found.length && h("p.hint", {}, "No label has that in its name."));
      if (choices.length > FEW) fill(summary, h("b", {}, `${ticked.size} of ${number(choices.length)} ticked: `), [...ticked].join(", ") || "none");
    };
    const toggle = (name) => {
      unknown.delete(name);
      ticked.delete(name) || ticked.add(name);
      input.value = "";
      draw();
    };
    input.oninput = () => (draw(), list.scrollTo(0, 0));
    input.onkeydown = (event) => {
      const isDigit = digitsTick() && /^[1-9]$/.test(event.key);
      if (isComposing(event) || event.ctrlKey || event.metaKey || !(isDigit || (event.key === "Enter" && input.value))) return;
      const name = isDigit ? shown[Number(event.key) - 1] : input.value.trim() && shown[0];
      event.preventDefault();
      event.stopPropagation();
      if (name) toggle(name);
    };
    draw();
    const value = () => [...[...ticked].sort(), ...[...unknown].sort().map((name) => name + UNKNOWN)].join(BETWEEN) || EMPTY;
    const hint = `To tick a label or untick it, ${hasDigitKeys ? "press its digit, or " : ""}type its name and Enter`;
    return { node: h(".set-editor", {}, input, list, summary), value, title: "The right labels are…", hint };
  },
};

/**
 * `chosen` gets {label}: a class's id, a typed label, or null to exclude; or nothing if the box is dismissed.
 * A label that is left as it was comes back as the card's own id.
 * @param {TaggerData} data
 * @param {Card} card
 */
export function askLabel(parent, data, card, dismiss, chosen, typed = card.label ?? "") {
  if (!data.editor) return pickClass(parent, data.classes, card, dismiss, chosen);
  const editor = EDITORS[data.editor.kind](typed, data.editor.choices);
  const hint = h("p.hint", {}, editor.hint);
  const save = () => {
    const label = editor.value();
    if (label === undefined) hint.classList.add("failed");
    else finish({ label: label === card.label ? card.label_id : label });
  };
  const stage = parent.querySelector(".stage");
  const play = () => (clipKey(stage, "v"), box.focus());
  const sheet = h(".sheet", {}, h("h2", {}, editor.title), editor.node, hint,
    data.rules.hasClips && button(".action.quiet", play, { repeats: true }, kbd("Ctrl+Enter"), "Play the clip"),
    h(".row", {}, action("Enter", "Save", save, ".primary"), action("Esc", dismiss, () => finish()), button(".action", () => finish({ label: null }), {}, "Exclude")));
  sheet.onkeydown = (event) => {
    if (isComposing(event) || !(event.key === "Escape" || (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") finish();
    else if (data.rules.hasClips && (event.ctrlKey || event.metaKey)) play();
    else save();
  };
  const dialog = modal(parent, ".picker.editor", sheet);
  const finish = answerOnce(dialog, chosen);
  // A click outside must not cost what was typed, so it neither closes the box nor takes the caret out of it.
  dialog.onmousedown = (event) => void (event.target === dialog && event.preventDefault());
  dialog.onclick = (event) => event.target === dialog && clickThrough(parent, event);
  dialog.addEventListener("close", () => finish());
  const box = /** @type {HTMLInputElement} */ (sheet.querySelector("input, textarea"));
  box.focus();
  if (data.editor.kind === "number") box.select();
  else box.selectionStart = box.value.length;
}

/** The page behind a dialog is inert, but whoever corrects a label still has to hear, zoom and unfold the example. */
function clickThrough(parent, { clientX, clientY }) {
  const isUnder = (node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
  };
  const innermost = [...parent.querySelectorAll(".stage, .stage .wave, .viewer button")].findLast(isUnder);
  innermost?.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
  innermost?.dispatchEvent(new MouseEvent("click", { clientX, clientY }));
}

/**
 * A label that `askLabel` gave, in words.
 * @param {TaggerData} data
 * @param {Card} card
 */
export function labelName(data, card, label) {
  if (label === null || typeof label === "string") return className(label);
  return label === card.label_id ? className(card.label) : data.classes.find(({ id }) => id === label)?.name;
}
