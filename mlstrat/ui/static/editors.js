// Asking for the right label, whatever the task: a class to pick, or a set, a text or a number to edit.

import { action, button, fill, h, modal } from "./dom.js";
import { isComposing } from "./keys.js";
import { pickClass } from "./picker.js";
/** @import { Card, TaggerData } from "./types.js" */

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i;
const [BETWEEN, UNKNOWN, EMPTY] = ["; ", " (?)", "(none)"]; // as in mlstrat/tasks/multilabel/sets.py
const SHOWN = 12;

/** Each gives its node, and `value()`: the label as text, or undefined while it is none. */
const EDITORS = {
  text(label) {
    const node = h("textarea", { "aria-label": "Label", rows: 4, dir: "auto" }, label);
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
    const inOrder = choices.length > SHOWN ? [...ticked, ...choices.filter((name) => !ticked.has(name))] : choices;
    let shown = [];
    const draw = () => {
      shown = inOrder.filter((name) => name.toLowerCase().includes(input.value.trim().toLowerCase())).slice(0, SHOWN);
      fill(list, shown.map((name, i) =>
        button(".category", () => (toggle(name), input.focus()), { repeats: true, "aria-pressed": ticked.has(name) },
          i < 9 ? h("kbd", {}, String(i + 1)) : h("span.nokey"), h("span.name", {}, name), unknown.has(name) && h("span.hint", {}, "unknown"))));
    };
    const toggle = (name) => {
      unknown.delete(name);
      ticked.delete(name) || ticked.add(name);
      input.value = "";
      draw();
    };
    input.oninput = draw;
    input.onkeydown = (event) => {
      const isDigit = /^[1-9]$/.test(event.key);
      const name = isDigit ? shown[Number(event.key) - 1] : event.key === "Enter" && input.value ? shown[0] : undefined;
      if (isComposing(event) || (!isDigit && !(event.key === "Enter" && input.value))) return;
      event.preventDefault();
      event.stopPropagation();
      if (name) toggle(name);
    };
    draw();
    const value = () => [...[...ticked].sort(), ...[...unknown].sort().map((name) => name + UNKNOWN)].join(BETWEEN) || EMPTY;
    return { node: h(".set-editor", {}, input, list), value, title: "The right labels are…", hint: "A digit ticks a label, or unticks it" };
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
  let done = false;
  const finish = (answer) => {
    if (done) return;
    done = true;
    dialog.close();
    dialog.remove();
    chosen(answer);
  };
  const save = () => {
    const label = editor.value();
    if (label === undefined) hint.classList.add("failed");
    else finish({ label: label === card.label ? card.label_id : label });
  };
  const sheet = h(".sheet", {}, h("h2", {}, editor.title), editor.node, hint,
    h(".row", {}, action("Enter", "Save", save, ".primary"), action("Esc", dismiss, () => finish()), button(".action", () => finish({ label: null }), {}, "Exclude")));
  sheet.onkeydown = (event) => {
    if (isComposing(event) || !(event.key === "Escape" || (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") save();
    else finish();
  };
  const dialog = modal(parent, ".picker", sheet);
  dialog.addEventListener("close", () => finish());
  const box = /** @type {HTMLInputElement} */ (sheet.querySelector("input, textarea"));
  box.focus();
  if (data.editor.kind === "number") box.select();
  else box.selectionStart = box.value.length;
}

/**
 * A label that `askLabel` gave, in words.
 * @param {TaggerData} data
 * @param {Card} card
 */
export function labelName(data, card, label) {
  if (label === null) return "excluded";
  if (typeof label === "string") return label || "(nothing)";
  return label === card.label_id ? card.label : data.classes.find(({ id }) => id === label)?.name;
}
